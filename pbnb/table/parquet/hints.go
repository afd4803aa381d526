package parquet

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// Parquet has no type for a duration or a period, so writers store a bare count, and say
// what it means in notes of their own in the footer. Notes that cannot be read are ignored.

// A hint says what a column's counts stand for.
type hint struct {
	unit  time.Duration // Of a duration, by Arrow's schema.
	dtype string        // By pandas, such as period[M].
}

// hints holds what Arrow and pandas note about a file.
type hints struct {
	units  map[string]time.Duration
	dtypes map[string]string
	index  rangeIndex
}

func (h hints) of(name string) hint { return hint{h.units[name], h.dtypes[name]} }

// A rangeIndex rises in even steps, so pandas stores no column for it.
type rangeIndex struct {
	Name              string
	Start, Stop, Step int64
}

// end returns the value that follows the last.
func (r rangeIndex) end() int64 {
	if r.Step == 0 || (r.Stop-r.Start)%r.Step == 0 {
		return r.Stop
	}
	return r.Start + ((r.Stop-r.Start)/r.Step+1)*r.Step
}

func readHints(file *parquet.File) hints {
	schema, _ := file.Lookup("ARROW:schema")
	h := hints{units: durationUnits(schema), dtypes: map[string]string{}}
	var pandas struct {
		Indexes []json.RawMessage `json:"index_columns"`
		Columns []struct {
			Name  string `json:"field_name"`
			Dtype string `json:"numpy_type"`
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas)
	for _, c := range pandas.Columns {
		h.dtypes[c.Name] = c.Dtype
	}
	if len(pandas.Indexes) == 1 {
		_ = json.Unmarshal(pandas.Indexes[0], &h.index) // Any other index is the name of its column.
	}
	return h
}

// durationUnits finds the durations in an Arrow schema. The numbers are the places of
// fields and of types in Arrow's Message.fbs and Schema.fbs.
func durationUnits(encoded string) (units map[string]time.Duration) {
	const (
		messageHeader, schemaFields         = 2, 1
		fieldName, fieldTypeCode, fieldType = 0, 2, 3
		durationCode, durationUnit          = 18, 0
	)
	defer func() { _ = recover() }() // The library checks no offset.
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(message) == 0 {
		return nil
	}
	// The message follows its length, and from Arrow 0.15 on a marker before that.
	message = []byte(strings.TrimPrefix(string(message), "\xff\xff\xff\xff"))[4:]
	slot := func(place int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*place) }
	offset := func(t flatbuffers.Table, place int) flatbuffers.UOffsetT {
		return flatbuffers.UOffsetT(t.Offset(slot(place)))
	}
	root := flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}
	var schema, duration flatbuffers.Table
	root.Union(&schema, offset(root, messageHeader))
	fields := offset(schema, schemaFields)
	units = map[string]time.Duration{}
	for j := range schema.VectorLen(fields) {
		field := flatbuffers.Table{Bytes: message, Pos: schema.Indirect(schema.Vector(fields) + flatbuffers.UOffsetT(4*j))}
		if field.GetByteSlot(slot(fieldTypeCode), 0) == durationCode {
			field.Union(&duration, offset(field, fieldType))
			name := string(field.ByteVector(field.Pos + offset(field, fieldName)))
			units[name] = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}[duration.GetInt16Slot(slot(durationUnit), 1)]
		}
	}
	return units
}
