package dta

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

var widths = map[int]int64{typeByte: 1, typeInt: 2, typeLong: 4, typeFloat: 4, typeDouble: 8, typeStrL: 8}

// width returns the bytes that v takes in a record, or 0 for an unknown type.
func (v *Variable) width() int64 {
	if v.storage <= maxString {
		return int64(v.storage)
	}
	return widths[v.storage]
}

// A strLKey names a long string by the variable and row that first held it.
type strLKey struct{ variable, row uint64 }

func (c *cursor) longStrings() map[strLKey]string {
	long := map[strLKey]string{{}: ""}
	c.expect("<strls>")
	for c.tagged() && c.accept("GSO") {
		key := strLKey{c.unsigned(c.take(4)), c.unsigned(c.take(c.size(0, 4, 8, 8)))}
		c.take(1) // Text or binary.
		size := c.count(4)
		if size > cells.MaxCellSize && size <= int64(len(c.rest)) {
			c.fail(fmt.Errorf("row %d, column %d: the cell is longer than the limit of %d bytes: drop that column",
				key.row, key.variable, cells.MaxCellSize))
		}
		long[key] = c.text(size)
	}
	c.expect("</strls>")
	return long
}

// valueLabels reads each named set of labels. Before release 117, nothing but
// the end of the file says how many there are.
func (c *cursor) valueLabels() map[string]map[int32]string {
	const maxLabel = 32000 // Stata's own limit.
	sets := map[string]map[int32]string{}
	c.expect("<value_labels>")
	for c.err == nil && (c.tagged() && c.accept("<lbl>") || !c.tagged() && len(c.rest) > 0) {
		c.take(4) // The size of what follows the name.
		name := c.text(c.nameSize())
		c.take(3)
		n, size := c.count(4), c.count(4)
		starts, values, texts := c.take(4*n), c.take(4*n), c.take(size)
		c.expect("</lbl>")
		set := map[int32]string{}
		for i := int64(0); i < n && c.err == nil; i++ {
			start := c.unsigned(starts[4*i:][:4])
			if start >= uint64(len(texts)) {
				c.fail(errDamaged)
				break
			}
			label := texts[start:]
			set[int32(c.unsigned(values[4*i:][:4]))] = untilZero(label[:min(len(label), maxLabel)]) // The bits are those of an int32.
		}
		sets[name] = set
	}
	c.expect("</value_labels></stata_dta>")
	delete(sets, "") // The name by which a variable says that it has none.
	return sets
}

// decode fills v from the field that it has in each record.
func (c *cursor) decode(v *Variable, rows int, long map[strLKey]string, field func(row int) string) {
	if v.storage > typeStrL {
		v.Numbers = make([]float64, rows)
		for i := range rows {
			v.Numbers[i] = number(v.storage, c.unsigned(field(i)))
		}
		return
	}
	if v.storage != typeStrL {
		v.Strings, v.Codes = cells.Distinct(rows, func(i int) string { return untilZero(field(i)) })
		return
	}
	v.Strings, v.Codes = cells.Distinct(rows, field)
	// Release 119 gives three bytes of a key to the variable, but ReadStat,
	// and so R's haven, still writes the two of release 118.
	if !c.follow(v, long, c.size(0, 4, 2, 3)) && !c.follow(v, long, c.size(0, 4, 2, 2)) {
		c.fail(errDamaged)
	}
}

// follow replaces the keys in v.Strings by their long strings, if all have one.
func (c *cursor) follow(v *Variable, long map[strLKey]string, split int64) bool {
	texts := make([]string, len(v.Strings))
	for i, key := range v.Strings {
		var ok bool
		texts[i], ok = long[strLKey{c.unsigned(key[:split]), c.unsigned(key[split:])}]
		if !ok {
			return false
		}
	}
	v.Strings = texts
	return true
}

// number decodes a value. The top of each type's range holds the 27 missing
// codes, from . to .z.
//
// Each conversion takes the bits that the type has.
func number(storage int, bits uint64) float64 {
	var v, missing float64
	switch storage {
	case typeByte:
		v, missing = float64(int8(bits)), 101
	case typeInt:
		v, missing = float64(int16(bits)), 32741
	case typeLong:
		v, missing = float64(int32(bits)), 2147483621
	case typeFloat:
		v, missing = float64(math.Float32frombits(uint32(bits))), 0x1p127
		if v < missing && v != math.Trunc(v) {
			// The float 0.1 widens to 0.10000000149. Take the decimal that
			// Stata shows, which is what the same data say in a CSV file.
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
		}
	default:
		v, missing = math.Float64frombits(bits), 0x1p1023
	}
	if !(v < missing) || math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}
