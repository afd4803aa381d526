package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// An Option settles something about a file that [Read] would otherwise work
// out. One that does not apply to the file's format is ignored.
type Option struct{ apply func(*settings) error }

type settings struct {
	separator rune // 0 to work it out, as for decimal.
	decimal   marks
	header    *int
	dayFirst  *bool
	encoding  string
	sheet     string
	missing   []string
	verbatim  []string
}

func newSettings(options []Option) (settings, error) {
	var s settings
	var errs []error
	for _, o := range options {
		if o.apply != nil {
			errs = append(errs, o.apply(&s))
		}
	}
	return s, errors.Join(errs...)
}

// Separator sets the character between cells. ' ' means any run of spaces and tabs.
func Separator(r rune) Option {
	return Option{func(s *settings) error {
		if r <= 0 || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("\"\r\n", r) {
			return fmt.Errorf(`Separator(%q): want an ASCII sign, such as ',', ';' or '\t'`, r)
		}
		s.separator = r
		return nil
	}}
}

// Decimal sets the decimal mark, '.' or ','. The other one separates thousands.
func Decimal(mark rune) Option {
	return Option{func(s *settings) error {
		if s.decimal = map[rune]marks{'.': point, ',': comma}[mark]; s.decimal == 0 {
			return fmt.Errorf("Decimal(%q): want '.' or ','", mark)
		}
		return nil
	}}
}

// Header sets the line that holds the columns' names, counted from 1. Lines
// above it are skipped. Header(0) says that there is none; the columns are then
// named V1, V2, and so on.
func Header(line int) Option {
	return Option{func(s *settings) error {
		if line < 0 {
			return fmt.Errorf("Header(%d): want a line number from 1, or 0 for no header", line)
		}
		s.header = &line
		return nil
	}}
}

// Encoding sets the character encoding by its name on the web, such as
// "windows-1251", "gbk" or "shift_jis". UTF-8 needs no option, nor does UTF-16
// with a byte-order mark. Other text is read as Windows-1252, with a warning.
func Encoding(name string) Option {
	return Option{func(s *settings) error {
		s.encoding = name
		_, err := findEncoding(name)
		return err
	}}
}

// Sheet chooses the sheet of a workbook.
func Sheet(name string) Option {
	return Option{func(s *settings) error {
		s.sheet = name
		return nil
	}}
}

// DayFirst says whether 01/02/2024 is the first of February.
func DayFirst(yes bool) Option {
	return Option{func(s *settings) error {
		s.dayFirst = &yes
		return nil
	}}
}

// Missing adds spellings of a missing value, in every column, to the usual
// ones. A number stands for its value, so "-9" also covers -9.0. For a code
// in one column, see [Table.MarkMissing].
func Missing(spellings ...string) Option {
	spellings = slices.Clone(spellings)
	return Option{func(s *settings) error {
		s.missing = append(s.missing, spellings...)
		return nil
	}}
}

// Verbatim reads the columns as categories, just as they are written: 007 is
// no number, and NA may be Namibia. Only an empty cell, or a spelling given to
// [Missing], is missing.
func Verbatim(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{func(s *settings) error {
		s.verbatim = append(s.verbatim, columns...)
		return nil
	}}
}
