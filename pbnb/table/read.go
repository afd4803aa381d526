package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/grid"
	"github.com/pbnb/pbnb/pbnb/table/internal/dta"
)

// Read reads a table from a file of delimited text (CSV, TSV), a Stata file
// (releases 114 to 119) or an Excel workbook, any of which may be gzipped. The
// contents tell the format, whatever the extension.
//
// A workbook needs a library that is slow to link, so a program asks for it:
//
//	import _ "github.com/pbnb/pbnb/pbnb/table/xlsx"
func Read(path string, options ...Option) (*Table, error) {
	t, err := readFile(path, options)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // The path is about to be named.
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return t, nil
}

func readFile(path string, options []Option) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return Parse(f, options...)
}

// Parse is like [Read], for data that are not in a file.
func Parse(source io.Reader, options ...Option) (*Table, error) {
	if source == nil {
		return nil, errors.New("table.Parse: the reader is nil")
	}
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	r := &reader{settings: s}
	data, zipped, err := grid.Load(source)
	if err != nil {
		return nil, err
	}
	if zipped {
		r.note("Decompressed with gzip.")
	}
	var columns []*Column
	switch format := formatOf(data); format {
	case textFormat:
		columns, err = r.readText(data)
	case stataFormat:
		columns, err = r.readStata(data)
	case zipFormat:
		columns, err = r.readWorkbook(data)
	default:
		err = fmt.Errorf("it is %s, which cannot be read: save the table as CSV, xlsx or Stata dta", format)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		c.declared = s.missing
	}
	history := Table{notes: r.notes, warnings: r.warnings}
	return history.with(columns)
}

// A reader holds what is known so far about one file.
type reader struct {
	settings
	workbook        bool
	typed           map[string]bool // As in grid.Sheet.
	size, lineCount int             // Of a text file, to reserve memory.
	lines           []int32         // The line on which each row starts.
	notes, warnings []string
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

const (
	textFormat  = "text"
	stataFormat = "Stata"
	zipFormat   = "zip"
)

// signatures are the first bytes of formats that people may try.
var signatures = []struct{ start, format string }{
	{"PK\x03\x04", zipFormat},
	{"\xd0\xcf\x11\xe0", "an old Excel workbook (xls) or one with a password"},
	{"PAR1\x15", "a Parquet file"},
	{"ARROW1\x00", "an Arrow file"},
	{"$FL2@", "an SPSS file"},
	{"$FL3@", "an SPSS file"},
	{strings.Repeat("\x00", 12) + "\xc2\xea", "a SAS file"},
	{"RDX2\n", "an R data file"},
	{"RDX3\n", "an R data file"},
	{"X\n\x00\x00", "an R data file"},
	{"SQLite format 3", "an SQLite database"},
	{"%PDF-", "a PDF document"},
	{"BZh91AY", "a bzip2 archive"},
	{"\xfd7zXZ", "an xz archive"},
	{"\x28\xb5\x2f\xfd", "a Zstandard archive"},
	{"\x1f\x8b", "gzipped twice"},
	{"version https://git-lfs", "a Git LFS pointer to the data"},
}

func formatOf(start string) string {
	if dta.Detect(start) {
		return stataFormat
	}
	for _, s := range signatures {
		if strings.HasPrefix(start, s.start) {
			return s.format
		}
	}
	return textFormat
}

func (r *reader) readWorkbook(data string) (columns []*Column, err error) {
	if !strings.Contains(data, "workbook.xml") {
		return nil, errors.New("it is a zip archive but no xlsx workbook: unzip it, or save the sheet as xlsx or CSV")
	}
	if grid.ReadWorkbook == nil {
		return nil, errors.New(`it is an Excel workbook: to read those, add import _ "github.com/pbnb/pbnb/pbnb/table/xlsx"`)
	}
	r.workbook = true
	err = grid.ReadWorkbook([]byte(data), r.sheet, func(sheet grid.Sheet) error {
		r.typed = sheet.Typed
		r.notes = append(r.notes, sheet.Notes...)
		r.warnings = append(r.warnings, sheet.Warnings...)
		columns, err = r.readRows(sheet.Next)
		return err
	})
	return columns, err
}
