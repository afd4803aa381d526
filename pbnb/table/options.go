package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// An Option settles something about a file that [Read] would otherwise work
// out. One that does not apply to the file's format is ignored.
type Option struct{ apply func(*settings) }

type settings struct {
	separator rune // 0 to work it out, as for decimal.
	decimal   marks
	header    *int
	dates     cells.DateStyle
	allRows   bool
	recipe    *plan
	newCases  bool // Whether Like was given, even with an empty recipe.
	only      []string
	encoding  string
	sheet     string
	missing   []string
	verbatim  []string
	mistakes  setting.Mistakes
}

func newSettings(options []Option) (settings, error) {
	var s settings
	for _, o := range options {
		if o.apply != nil {
			o.apply(&s)
		}
	}
	return s, s.mistakes.Err()
}

// Separator sets the character between cells. ' ' means any run of spaces and tabs.
func Separator(r rune) Option {
	return Option{func(s *settings) {
		s.separator = r
		sign := r > 0 && r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("\"\r\n", r)
		s.mistakes.Check(sign, `Separator(%q): want an ASCII sign, such as ',', ';' or '\t'`, r)
	}}
}

// Decimal sets the decimal mark, '.' or ','. The other one separates thousands.
func Decimal(mark rune) Option {
	return Option{func(s *settings) {
		s.decimal = map[rune]marks{'.': point, ',': comma}[mark]
		s.mistakes.Check(s.decimal != 0, "Decimal(%q): want '.' or ','", mark)
	}}
}

// Header sets the line that holds the columns' names, counted from 1. Lines
// above it are skipped. Header(0) says that there is none; the columns are then
// named V1, V2, and so on.
func Header(line int) Option {
	return Option{func(s *settings) {
		s.header = &line
		s.mistakes.Check(line >= 0, "Header(%d): want a line number from 1, or 0 for no header", line)
	}}
}

// Encoding sets the character encoding by its name on the web, such as
// "windows-1251", "gbk" or "shift_jis". UTF-8 needs no option, nor does UTF-16
// with a byte-order mark. Other text is refused without it.
func Encoding(name string) Option {
	return Option{func(s *settings) {
		s.encoding = name
		_, err := findEncoding(name)
		s.mistakes.Add(err)
	}}
}

// Sheet chooses the sheet of a workbook.
func Sheet(name string) Option {
	return Option{func(s *settings) { s.sheet = name }}
}

// DayFirst says whether 01/02/2024 is the first of February.
func DayFirst(yes bool) Option {
	return Option{func(s *settings) {
		s.dates = cells.MonthFirst
		if yes {
			s.dates = cells.DayFirst
		}
	}}
}

// AllRows keeps the rows that look like a total, a footnote or a heading. With [Like],
// it also keeps the blank rows below the last case, and those of a sheet.
func AllRows() Option {
	return Option{func(s *settings) { s.allRows = true }}
}

// Like reads a file of new cases as the one behind a recipe was read, wherever
// the new file and the other options leave the matter open. A row like ",," keeps
// its place, unless it is below the last case or the first file had such rows too.
// A Parquet column that cannot be read is left out, unless the recipe needs it.
// To make the derived columns, go on with [Recipe.Apply].
func Like(recipe Recipe) Option {
	return Option{func(s *settings) { s.recipe, s.newCases = recipe.plan, true }}
}

// Only leaves out all columns but these, and with [Like] those that the recipe reads.
// The others of a Parquet file are not even unpacked, so they take no time and may be
// of any type. Without names it does nothing.
func Only(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{func(s *settings) { s.only = append(s.only, columns...) }}
}

// Missing adds spellings of a missing value, in every column, to the usual
// ones. A number stands for its value, so "-9" also covers -9.0. For a code
// in one column, see [Table.MarkMissing].
func Missing(spellings ...string) Option {
	spellings = slices.Clone(spellings)
	return Option{func(s *settings) { s.missing = append(s.missing, spellings...) }}
}

// Verbatim reads the columns as categories, just as they are written: 007 is
// no number, and NA may be Namibia. Only an empty cell, or a spelling given to
// [Missing], is missing.
func Verbatim(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{func(s *settings) { s.verbatim = append(s.verbatim, columns...) }}
}
