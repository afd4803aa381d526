package parquet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

// A builder gathers one column from the values of its parts.
type builder struct {
	columnar.Column
	holds   kind  // What the column is made of.
	reads   kind  // How the current part stores that.
	awaited int64 // The values that this part has yet to give.

	index     map[string]int32
	long      map[int]string // By row, the whole numbers that a float64 would round.
	fractions bool           // Whether any number is not whole.
	room      *budget
}

func newBuilder(k kind, room *budget) *builder {
	b := &builder{holds: k, room: room, index: map[string]int32{}, long: map[int]string{}}
	b.Note = k.note
	b.PerDay = k.perDay
	b.Untyped = k.untyped
	b.Periods = k.number != nil && k.text != nil
	if k.text != nil {
		b.Codes = []int32{}
	}
	return b
}

// begin starts a part.
func (b *builder) begin(k kind, rows int64) { b.reads, b.awaited = k, rows }

func (b *builder) add(v parquet.Value) error {
	if b.awaited == 0 {
		return damaged("there are more values than rows")
	}
	b.awaited--
	if b.holds.number != nil {
		b.addNumber(v)
	}
	if b.holds.text != nil {
		return b.addText(v)
	}
	return nil
}

func (b *builder) addNumber(v parquet.Value) {
	x := math.NaN()
	if !v.IsNull() {
		x = b.reads.number(v)
		b.fractions = b.fractions || x != math.Trunc(x)
	}
	if b.reads.digits != nil && math.Abs(x) >= 1<<53 {
		if digits := b.reads.digits(v); digits == "" {
			b.fractions = true
		} else if digits != spell(x) {
			b.long[len(b.Numbers)] = digits
		}
	}
	b.Numbers = append(b.Numbers, x)
}

func (b *builder) addText(v parquet.Value) error {
	text := ""
	if !v.IsNull() {
		text = b.reads.text(v)
	}
	// A dictionary stores a text once, but it takes time in every row.
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		if err := b.room.spend(int64(len(text))); err != nil {
			return err
		}
	}
	code, known := b.index[text]
	if !known {
		switch {
		case len(text) > cells.MaxCellSize:
			return fmt.Errorf("row %d is longer than the limit of %d bytes: shorten it", len(b.Codes)+1, cells.MaxCellSize)
		case !utf8.ValidString(text):
			return errors.New("it holds bytes that are no text in UTF-8: decode them")
		}
		code = int32(len(b.Texts)) // Rows are limited.
		b.index[text] = code
		b.Texts = append(b.Texts, text)
	}
	b.Codes = append(b.Codes, code)
	return nil
}

func spell(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (b *builder) finish() columnar.Column {
	if len(b.long) > 0 && !b.fractions {
		b.Note = "Read as categories, because a number cannot keep so many digits."
		b.Texts, b.Codes = cells.Distinct(len(b.Numbers), func(i int) string {
			if text, ok := b.long[i]; ok || math.IsNaN(b.Numbers[i]) {
				return text
			}
			return spell(b.Numbers[i])
		})
	}
	return b.Column
}
