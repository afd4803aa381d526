package table

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

// A step says how one column came to be: it was read, given or derived, and then
// perhaps changed. It is plain data, and the unit of a [Recipe].
type step struct {
	Name    string `json:"name"` // In its file, or when it was made.
	Formula string `json:"formula,omitempty"`
	Inputs  []use  `json:"inputs,omitempty"` // One for each column of the formula, and then any keys of its calendar.
	reading
	Then   []change `json:"then,omitempty"`
	Levels []string `json:"levels,omitempty"` // As vocabulary has them.

	// Format 3 adds these. A step without an identity is followed as in format 2.

	Identity identity `json:"identity,omitzero"`
	Closed   bool     `json:"closed,omitempty"` // As in vocabulary.
	// Calendar is for a formula with lags or leads. Its keys are the time, and any clusters.
	Calendar *calendar `json:"calendar,omitempty"`
	Reach    reach     `json:"reach,omitzero"`
}

// A use is the result of a step, under the name that it had by then.
type use struct {
	Name string `json:"name"`
	Step int    `json:"step"` // Its place in a recipe.
}

// A reading holds what was stated or worked out to turn cells into values.
type reading struct {
	Kind    Kind     `json:"kind"`
	Missing []string `json:"missing,omitempty"`

	Decimal   marks  `json:"decimal,omitempty"`
	BothMarks bool   `json:"both_marks,omitempty"` // Whether the file had the other mark too.
	Unit      string `json:"unit,omitempty"`
	Strays    bool   `json:"strays,omitempty"` // Whether cells that did not fit counted as missing.
	Strict    bool   `json:"strict,omitempty"` // Whether some of those were numbers of another mark or unit.

	Verbatim bool            `json:"verbatim,omitempty"`
	Dates    cells.DateStyle `json:"dates,omitempty"`
	Labels   map[int]string  `json:"labels,omitempty"`

	bareCounts bool // Whether durations and some dates are wanted as their files store them.
}

// A change is a call of MarkMissing or of AsCategory.
type change struct {
	Missing  []string `json:"missing,omitempty"`
	Category bool     `json:"category,omitempty"`
}

func (m marks) MarshalText() ([]byte, error) {
	return []byte(map[marks]string{point: "point", comma: "comma"}[m]), nil
}

func (m *marks) UnmarshalText(text []byte) error {
	*m = map[string]marks{"point": point, "comma": comma}[string(text)]
	if *m == 0 {
		return fmt.Errorf("%.40q is no decimal mark", text)
	}
	return nil
}

// An origin is a step as a column carries it. Once shared, it never changes.
type origin struct {
	step
	inputs  []input
	file    *file // Nil unless the column was read from one.
	stacked bool  // Whether Append made it, so that its inputs speak for some rows only.
}

// An input is a column as a formula found it.
type input struct {
	*origin
	vocabulary
	later int  // How many periods later it was read.
	key   bool // Whether it only placed the rows in time.
}

// A dialect holds what was stated about a file as a whole.
type dialect struct {
	Separator string `json:"separator,omitempty"`
	Header    *int   `json:"header,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	Sheet     string `json:"sheet,omitempty"`
	AllRows   bool   `json:"all_rows,omitempty"`
	Sections  bool   `json:"sections,omitempty"` // Whether it had blank rows or headings.
}

// A file holds what its columns need in order to be read again.
type file struct {
	dialect
	names     []string
	decimal   marks           // As stated.
	dates     cells.DateStyle // As stated.
	shown     marks           // By its columns of numbers.
	workbook  bool
	blankRows bool            // Whether any were skipped.
	typed     map[string]bool // As in cells.Sheet.
	counts
}

func newFile(s settings) *file {
	f := &file{
		dialect: dialect{Header: s.header, Encoding: s.encoding, Sheet: s.sheet, AllRows: s.allRows},
		decimal: s.decimal, dates: s.dates,
	}
	if s.separator != 0 {
		f.Separator = string(s.separator)
	}
	return f
}

// history returns the column's origin. For values that came with their type, it
// makes one that would read the same values from a text file.
func (c *Column) history() *origin {
	if c.origin != nil {
		return c.origin
	}
	read := reading{Kind: c.kind, Missing: c.declared}
	if c.kind == Category {
		levels := c.Levels()
		style, _, _ := cells.StandardiseDate(levels, "")
		if slices.Equal(levels, c.labels.levels) {
			read.Dates = style
		}
		read.Verbatim = slices.ContainsFunc(levels, isMissing)
		if read.Dates == "" {
			read.Labels = c.valueLabels
		}
	}
	return &origin{step: step{Name: c.name, reading: read}}
}

// amended returns the column with a changed copy of its origin.
func (c *Column) amended(amend func(*origin)) *Column {
	out, o := *c, *c.history()
	amend(&o)
	out.origin = &o
	return &out
}

// detached returns a column that leaves its table, so that a recipe looks for it
// under its present name, and not for what it was made from.
func (c *Column) detached() *Column { return c.amended(func(o *origin) { o.detach(c.name) }) }

func (o *origin) detach(name string) {
	o.Identity = o.identity()
	o.Name, o.Formula, o.Inputs, o.inputs, o.Calendar = name, "", nil, nil, nil
}

// after returns c as the result of a change to old.
func (c *Column) after(old *Column, made change) *Column {
	out, o := *c, *old.history()
	o.Then = append(slices.Clip(o.Then), made)
	out.origin = &o
	return &out
}

// lacking returns the texts that are not among those had.
func lacking(had, texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(had, text) })
}
