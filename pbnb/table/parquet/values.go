package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

// A builder gathers one column. Whole numbers have both a number and a text.
type builder struct {
	columnar.Column
	number func(parquet.Value) float64
	text   func(parquet.Value) string

	rows, added int
	index       map[string]int32
	long        map[int]string // By row, the whole numbers that a float64 would round.
	room        *int64         // The bytes of text that the file may still take.
}

func newBuilder(field *parquet.Column, rows int, room *int64) (*builder, error) {
	b := &builder{Column: columnar.Column{Name: field.Name()}, rows: rows, room: room, index: map[string]int32{}, long: map[int]string{}}
	var logical format.LogicalTypeValue
	if t := field.Type().LogicalType(); t != nil {
		logical = t.Value
	}
	switch t := logical.(type) {
	case *format.NullType:
		b.number = func(parquet.Value) float64 { return math.NaN() }
	case *format.DecimalType:
		b.number = func(v parquet.Value) float64 { return decimal(v, t.Scale) }
	case *format.DateType:
		b.Note, b.text = "Dates.", func(v parquet.Value) string { return instant(int64(v.Int32())*86400, time.Second) }
	case *format.TimestampType:
		b.Note, b.text = "Dates.", func(v parquet.Value) string { return instant(v.Int64(), t.Unit.Value.Duration()) }
		if t.IsAdjustedToUTC {
			b.Note = "Dates, in UTC."
		}
	case *format.TimeType:
		b.Note, b.text = "Times of day.", func(v parquet.Value) string {
			return time.Time{}.Add(time.Duration(whole(v)) * t.Unit.Value.Duration()).Format("15:04:05.999999999")
		}
	case *format.UUIDType:
		b.text = func(v parquet.Value) string {
			id := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	case *format.IntType:
		b.integers(t.IsSigned)
	case nil, *format.StringType, *format.EnumType, *format.JsonType:
		b.physical(field.Type().Kind())
	default:
		return nil, fmt.Errorf("its type, %s, cannot be read: save it as numbers or text, or leave it out", logical)
	}
	return b, nil
}

// physical reads values that have no type but that of their storage.
func (b *builder) physical(kind parquet.Kind) {
	switch kind {
	case parquet.Boolean:
		b.text = func(v parquet.Value) string { return strings.ToUpper(strconv.FormatBool(v.Boolean())) }
	case parquet.Int32, parquet.Int64:
		b.integers(true)
	case parquet.Int96: // An old timestamp: nanoseconds, and then a Julian day.
		b.Note, b.text = "Dates.", func(v parquet.Value) string {
			const julian1970 = 2440588
			raw := v.Bytes()
			day := int64(binary.LittleEndian.Uint32(raw[8:])) - julian1970
			return cells.FormatDate(time.Unix(day*86400, int64(binary.LittleEndian.Uint64(raw))).UTC())
		}
	case parquet.Float: // The decimal that is shown, so that 0.1 is 0.1.
		b.number = func(v parquet.Value) float64 { return parse(strconv.FormatFloat(float64(v.Float()), 'g', -1, 32)) }
	case parquet.Double:
		b.number = parquet.Value.Double
	default:
		b.text = func(v parquet.Value) string { return string(v.ByteArray()) }
	}
}

func (b *builder) integers(signed bool) {
	b.number = func(v parquet.Value) float64 { return float64(whole(v)) }
	b.text = func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) }
	if !signed {
		unsigned := func(v parquet.Value) uint64 {
			if v.Kind() == parquet.Int32 {
				return uint64(v.Uint32())
			}
			return v.Uint64()
		}
		b.number = func(v parquet.Value) float64 { return float64(unsigned(v)) }
		b.text = func(v parquet.Value) string { return strconv.FormatUint(unsigned(v), 10) }
	}
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// parse reads a number that we have written. One out of range is infinite.
func parse(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64)
	return x
}

// decimal goes by way of the digits, to round only once.
func decimal(v parquet.Value, scale int32) float64 {
	digits := new(big.Int)
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		digits.SetInt64(whole(v))
	} else if raw := v.ByteArray(); len(raw) > 256 {
		return math.Inf(1)
	} else if digits.SetBytes(raw); len(raw) > 0 && raw[0] >= 0x80 { // Two's complement.
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return parse(digits.String() + "e" + strconv.Itoa(-int(scale)))
}

// instant spells a count of units since 1970.
func instant(count int64, unit time.Duration) string {
	perSecond := int64(time.Second / unit)
	return cells.FormatDate(time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC())
}

func (b *builder) add(v parquet.Value) error {
	if b.added++; b.added > b.rows {
		return damaged("there are more values than rows")
	}
	if b.number != nil {
		x := math.NaN()
		if !v.IsNull() {
			x = b.number(v)
		}
		if b.text != nil && math.Abs(x) >= 1<<53 && b.text(v) != spell(x) {
			b.long[len(b.Numbers)] = b.text(v)
		}
		b.Numbers = append(b.Numbers, x)
		return nil
	}
	text := ""
	if !v.IsNull() {
		text = b.text(v)
	}
	code, known := b.index[text]
	if !known {
		switch *b.room -= int64(len(text)); {
		case len(text) > cells.MaxCellSize:
			return fmt.Errorf("row %d is longer than the limit of %d bytes: save the file without that column", b.added, cells.MaxCellSize)
		case *b.room < 0:
			return cells.CheckSize(*b.room, 0)
		case !utf8.ValidString(text):
			return errors.New("it holds bytes that are no text in UTF-8: decode them, or save the file without that column")
		}
		code = int32(len(b.Texts)) // Rows are limited.
		b.index[text], b.Texts = code, append(b.Texts, text)
	}
	b.Codes = append(b.Codes, code)
	return nil
}

func spell(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (b *builder) finish() columnar.Column {
	if len(b.long) > 0 {
		b.Note = "Read as categories, because a number cannot keep so many digits."
		b.Texts, b.Codes = cells.Distinct(b.rows, func(i int) string {
			if text, ok := b.long[i]; ok || math.IsNaN(b.Numbers[i]) {
				return text
			}
			return spell(b.Numbers[i])
		})
	}
	return b.Column
}
