// Package dta reads Stata's data files, of releases 114 and 115 (Stata 10 to
// 12) and 117 to 119 (Stata 13 and later).
//
// A file lists its variables, then holds the rows as records of fixed width,
// then the long strings ("strLs") and the value labels. From release 117, each
// part stands between tags such as <data> and </data>.
package dta

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

// A File is a Stata data set. Its texts are in the file's own encoding, which
// is UTF-8 from release 118.
type File struct {
	Release   int
	Variables []Variable
}

// A Variable holds either numbers or strings.
type Variable struct {
	Name, Format, Description string

	Numbers []float64        // NaN for each of Stata's missing codes.
	Labels  map[int32]string // Names of some of the numbers.

	Strings []string // The distinct strings.
	Codes   []int32  // For each row, its place in Strings. Nil for numbers.

	storage  int
	labelSet string
}

// Storage types, as release 117 numbers them. Lower ones are the widths of strings.
const (
	maxString  = 2045
	typeStrL   = 32768
	typeDouble = 65526
	typeFloat  = 65527
	typeLong   = 65528
	typeInt    = 65529
	typeByte   = 65530
)

const opening = "<stata_dta>"

// Detect reports whether data start like a Stata file of any release.
func Detect(data string) bool {
	return strings.HasPrefix(data, opening) ||
		len(data) >= 4 && data[0] >= 102 && data[0] <= 116 && (data[1] == 1 || data[1] == 2) && data[2] == 1
}

var errDamaged = errors.New("the Stata file is damaged or cut short: save it again")

// A cursor reads a file from front to back. After a failure it gives zeros, so
// that a caller need only check before it takes memory.
type cursor struct {
	rest    string
	big     bool // Whether the most significant byte comes first.
	release int
	err     error
}

// fail keeps the first error.
func (c *cursor) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *cursor) take(n int64) string {
	if c.err != nil || n < 0 || n > int64(len(c.rest)) {
		c.fail(errDamaged)
		return ""
	}
	b := c.rest[:n]
	c.rest = c.rest[n:]
	return b
}

func (c *cursor) unsigned(b string) uint64 {
	var word [8]byte
	if c.big {
		copy(word[8-len(b):], b)
		return binary.BigEndian.Uint64(word[:])
	}
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

// count reads a size. One too large for any file is capped, to fail later.
func (c *cursor) count(width int64) int64 {
	return int64(min(c.unsigned(c.take(width)), 1<<40))
}

// text reads a field that a zero byte may end early.
func (c *cursor) text(width int64) string { return untilZero(c.take(width)) }

func untilZero(b string) string {
	before, _, _ := strings.Cut(b, "\x00")
	return before
}

func (c *cursor) tagged() bool { return c.release >= 117 }

// accept passes a tag, if that comes next.
func (c *cursor) accept(tag string) bool {
	rest, found := strings.CutPrefix(c.rest, tag)
	c.rest = rest
	return found && c.err == nil
}

// expect passes tags that a file must have from release 117.
func (c *cursor) expect(tags string) {
	if c.tagged() && !c.accept(tags) {
		c.fail(errDamaged)
	}
}

// size returns the width of a field in releases 114 and 115, 117, 118, or 119.
func (c *cursor) size(old, r117, r118, r119 int64) int64 {
	switch c.release {
	case 117:
		return r117
	case 118:
		return r118
	case 119:
		return r119
	}
	return old
}

func (c *cursor) nameSize() int64 { return c.size(33, 33, 129, 129) }

// Read decodes a whole file. The texts that it returns are parts of data.
func Read(data string) (*File, error) {
	c := &cursor{rest: data}
	rows, columns := c.header()
	c.fail(cells.CheckShape(rows, columns))
	if columns*c.nameSize() > int64(len(c.rest)) {
		c.fail(errDamaged)
	}
	if c.err != nil {
		return nil, c.err
	}
	variables := make([]Variable, columns)
	width := c.describe(variables)
	c.skipCharacteristics()
	c.expect("<data>")
	records := c.take(rows * width)
	c.expect("</data>")
	long := c.longStrings()
	labels := c.valueLabels()
	offset := int64(0)
	for j := 0; j < len(variables) && c.err == nil; j++ {
		v := &variables[j]
		v.Labels = labels[v.labelSet]
		size := v.width()
		c.decode(v, int(rows), long, func(i int) string { return records[int64(i)*width+offset:][:size] })
		offset += size
	}
	if c.err != nil {
		return nil, c.err
	}
	return &File{Release: c.release, Variables: variables}, nil
}

func (c *cursor) header() (rows, columns int64) {
	if c.accept(opening + "<header><release>") {
		c.release, _ = strconv.Atoi(c.text(3)) // Zero is refused below.
		if c.release >= 117 && c.release <= 119 {
			c.expect("</release><byteorder>")
			c.big = c.text(3) == "MSF"
			c.expect("</byteorder><K>")
			columns = c.count(c.size(0, 2, 2, 4))
			c.expect("</K><N>")
			rows = c.count(c.size(0, 4, 8, 8))
			c.expect("</N><label>")
			c.take(c.count(c.size(0, 1, 2, 2)))
			c.expect("</label><timestamp>")
			c.take(c.count(1))
			c.expect("</timestamp></header><map>")
			c.take(14 * 8)
			c.expect("</map>")
			return rows, columns
		}
	} else if c.release = int(c.count(1)); c.release == 114 || c.release == 115 {
		c.big = c.count(1) == 1
		c.take(2)
		columns, rows = c.count(2), c.count(4)
		c.take(81 + 18) // A label and a time stamp.
		return rows, columns
	}
	c.fail(fmt.Errorf("it is a Stata file of release %d, and only 114 to 119 can be read: "+
		"in Stata, use saveold with version(13), or export delimited", c.release))
	return 0, 0
}

// describe reads what the file says of each variable, and returns the width of a record.
func (c *cursor) describe(variables []Variable) (width int64) {
	each := func(tag string, read func(*Variable)) {
		c.expect("<" + tag + ">")
		for j := range variables {
			read(&variables[j])
		}
		c.expect("</" + tag + ">")
	}
	each("variable_types", func(v *Variable) {
		v.storage = int(c.count(c.size(1, 2, 2, 2)))
		if !c.tagged() && v.storage >= 251 { // 251 to 255 ran from byte to double.
			v.storage = typeByte - (v.storage - 251)
		}
		width += v.width()
		if v.width() == 0 {
			c.fail(errDamaged)
		}
	})
	each("varnames", func(v *Variable) { v.Name = c.text(c.nameSize()) })
	c.expect("<sortlist>")
	c.take(int64(len(variables)+1) * c.size(2, 2, 2, 4))
	c.expect("</sortlist>")
	each("formats", func(v *Variable) { v.Format = c.text(c.size(49, 49, 57, 57)) })
	each("value_label_names", func(v *Variable) { v.labelSet = c.text(c.nameSize()) })
	each("variable_labels", func(v *Variable) { v.Description = c.text(c.size(81, 81, 321, 321)) })
	return width
}

func (c *cursor) skipCharacteristics() {
	if !c.tagged() {
		for c.err == nil {
			kind, size := c.count(1), c.count(4)
			c.take(size)
			if kind == 0 {
				break
			}
		}
		return
	}
	c.expect("<characteristics>")
	for c.accept("<ch>") {
		c.take(c.count(4))
		c.expect("</ch>")
	}
	c.expect("</characteristics>")
}
