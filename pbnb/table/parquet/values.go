package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// A kind says how to read the values of one type. Whole numbers have both a number and
// their digits, and periods both a number and a text.
type kind struct {
	number func(parquet.Value) float64
	digits func(parquet.Value) string
	text   func(parquet.Value) string
	note   string
	perDay float64 // As in columnar.Column.

	dates, null, untyped bool
}

// sameKind reports whether the values of both may stand in one column.
func (k kind) sameKind(other kind) bool {
	return (k.number == nil) == (other.number == nil) && (k.text == nil) == (other.text == nil) && k.note == other.note
}

func kindOf(t parquet.Type, element format.SchemaElement, h hint) (kind, error) {
	logical := element.LogicalType.Value
	if known := t.LogicalType(); known != nil { // The library also knows the older way to state a type.
		logical = known.Value
	}
	if converted, ok := element.ConvertedType.Get(); ok && converted == deprecated.Interval {
		return intervals, nil
	}
	switch l := logical.(type) {
	case *format.NullType:
		return kind{null: true, number: func(parquet.Value) float64 { return math.NaN() }}, nil
	case *format.DecimalType:
		return decimals(l.Scale), nil
	case *format.Float16Type:
		return kind{number: func(v parquet.Value) float64 { return half(binary.LittleEndian.Uint16(v.ByteArray())) }}, nil
	case *format.DateType:
		return days, nil
	case *format.TimestampType:
		return timestamps(l.Unit.Value.Duration(), l.IsAdjustedToUTC), nil
	case *format.TimeType:
		if strings.HasPrefix(h.dtype, "timedelta") { // As fastparquet stores them.
			return durations(l.Unit.Value.Duration()), nil
		}
		return timesOfDay(l.Unit.Value.Duration()), nil
	case *format.UUIDType:
		return kind{text: func(v parquet.Value) string {
			id := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}}, nil
	case *format.IntType:
		return counts(l.IsSigned, h)
	case nil, *format.StringType, *format.EnumType, *format.JsonType:
		return physical(t.Kind(), h)
	}
	return kind{}, fmt.Errorf("its type, %s, cannot be read: save it as numbers or text", logical)
}

// physical reads values that have no type but that of their storage.
func physical(storage parquet.Kind, h hint) (kind, error) {
	switch storage {
	case parquet.Boolean:
		return kind{text: func(v parquet.Value) string { return strings.ToUpper(strconv.FormatBool(v.Boolean())) }}, nil
	case parquet.Int32, parquet.Int64:
		return counts(true, h)
	case parquet.Int96:
		return oldTimestamps, nil
	case parquet.Float: // The decimal that is shown, so that 0.1 is 0.1.
		return kind{number: func(v parquet.Value) float64 { return parse(strconv.FormatFloat(float64(v.Float()), 'g', -1, 32)) }}, nil
	case parquet.Double:
		return kind{number: parquet.Value.Double}, nil
	}
	return kind{text: plainText}, nil
}

func plainText(v parquet.Value) string { return string(v.ByteArray()) }

// counts reads whole numbers, which may stand for durations or periods.
func counts(signed bool, h hint) (kind, error) {
	switch {
	case h.unit != 0:
		return durations(h.unit), nil
	case strings.HasPrefix(h.dtype, "period["):
		return periods(h.dtype)
	}
	return integers(signed), nil
}

func integers(signed bool) kind {
	if signed {
		return kind{
			number: func(v parquet.Value) float64 { return float64(whole(v)) },
			digits: func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) },
		}
	}
	unsigned := func(v parquet.Value) uint64 {
		if v.Kind() == parquet.Int32 {
			return uint64(v.Uint32())
		}
		return v.Uint64()
	}
	return kind{
		number: func(v parquet.Value) float64 { return float64(unsigned(v)) },
		digits: func(v parquet.Value) string { return strconv.FormatUint(unsigned(v), 10) },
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

// decimals go by way of their digits, to round only once.
func decimals(scale int32) kind {
	return kind{
		number: func(v parquet.Value) float64 { return parse(unscaled(v) + "e" + strconv.Itoa(-int(scale))) },
		digits: func(v parquet.Value) string {
			digits := unscaled(v)
			point := len(digits) - int(scale)
			if point < 0 || point > len(digits) || strings.Trim(digits[point:], "0") != "" {
				return ""
			}
			return digits[:point]
		},
	}
}

// unscaled spells a decimal without its point.
func unscaled(v parquet.Value) string {
	if k := v.Kind(); k == parquet.Int32 || k == parquet.Int64 {
		return strconv.FormatInt(whole(v), 10)
	}
	raw := v.ByteArray()
	if len(raw) > 256 {
		return strings.Repeat("9", 999) // Out of range.
	}
	digits := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 { // Two's complement.
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return digits.String()
}

// half reads a float of 16 bits as the shortest decimal that stands for it, so that 0.1
// is 0.1. A whole number keeps all its digits.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 31 && fraction == 0:
		return math.Inf(int(sign))
	case exponent == 31:
		return math.NaN()
	case exponent > 0:
		fraction += 1024
	}
	step := math.Ldexp(1, max(exponent, 1)-25)
	exact, below := float64(fraction*step), step
	if fraction == 1024 && exponent > 1 {
		below = step / 2 // The floats below a power of two lie closer.
	}
	for places := 0; ; places++ {
		if x := parse(strconv.FormatFloat(exact, 'f', places, 64)); x > exact-float64(below/2) && x < exact+float64(step/2) {
			return sign * x
		}
	}
}
