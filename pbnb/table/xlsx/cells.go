package xlsx

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

type workbook struct {
	file     *excelize.File
	from1904 bool               // Whether dates count from 1904, as on old Macs.
	clocks   map[string]float64 // By style, the value below which a cell is a time or a duration.
	serials  map[string]float64 // As in cells.Sheet.
}

// Some of Excel's built-in number formats, by how a cell looks in them.
const (
	generalFormat  = 0
	dateTimeFormat = 22 // 1/31/24 09:30
	regionalFormat = 21 // 09:30:00, which only marks a cell that was in a regional format.
)

// The built-in formats of dates and of times, from ECMA-376, part 1, section 18.8.30.
var (
	dateFormats = []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58}
	// 34 and 35 are dates in Japanese and Korean, and times in Chinese. The others are Thai.
	regionalFormats = []int{34, 35, 71, 72, 73, 74, 77, 81}
	clockFormats    = []int{18, 19, 20, 21, 32, 33, 45, 46, 47, 75, 76, 78, 79, 80}
)

var (
	literalParts = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	dateParts    = regexp.MustCompile(`(?i)[dy]|mmm`)
	clockParts   = regexp.MustCompile(`(?i)[hms]\]?:[ms]|\[(h+|m+|s+)\]`)
)

// newWorkbook reduces the number formats to three. A date is stored as a number,
// and only its format tells; after this, a number shown with a colon is a date.
func newWorkbook(file *excelize.File) (*workbook, error) {
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	b := &workbook{file: file, from1904: properties.Date1904 != nil && *properties.Date1904}
	b.clocks, b.serials = map[string]float64{}, map[string]float64{}
	styles := file.Styles
	if styles == nil || styles.CellXfs == nil {
		return b, nil
	}
	custom := map[int]string{}
	if styles.NumFmts != nil {
		for _, f := range styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = f.FormatCode
		}
		styles.NumFmts = nil
	}
	for i, style := range styles.CellXfs.Xf {
		id, format := generalFormat, generalFormat
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		switch code, isCustom := custom[id]; {
		case dateParts.MatchString(literalParts.ReplaceAllString(code, "")), !isCustom && slices.Contains(dateFormats, id):
			format = dateTimeFormat
		case clockParts.MatchString(code), !isCustom && slices.Contains(clockFormats, id):
			b.clocks[strconv.Itoa(i)] = math.Inf(1)
		case !isCustom && slices.Contains(regionalFormats, id):
			format, b.clocks[strconv.Itoa(i)] = regionalFormat, 1
		}
		styles.CellXfs.Xf[i].NumFmtID = &format
	}
	return b, nil
}

// rows streams a sheet. The library gives a cell either as stored or as shown,
// and both are needed, so two streams run side by side.
func (b *workbook) rows(sheet string) (func() (cells.Row, error), error) {
	merges, err := b.merges(sheet)
	if err != nil {
		return nil, err
	}
	stored, errStored := b.file.Rows(sheet)
	shown, errShown := b.file.Rows(sheet)
	line := 0
	var open []merge
	return func() (cells.Row, error) {
		if !stored.Next() || !shown.Next() {
			if err := errors.Join(stored.Error(), shown.Error()); err != nil {
				return cells.Row{}, damaged(err)
			}
			return cells.Row{}, io.EOF
		}
		line++
		texts, errStored := stored.Columns(excelize.Options{RawCellValue: true})
		looks, errShown := shown.Columns()
		if err := errors.Join(errStored, errShown); err != nil {
			return cells.Row{}, damaged(err)
		}
		for j := range min(len(texts), len(looks)) {
			texts[j] = b.text(texts[j], looks[j])
		}
		open = append(slices.DeleteFunc(open, func(m merge) bool { return m.last < line }), merges[line]...)
		return cells.Row{Line: line, Cells: fillDown(texts, open)}, nil
	}, errors.Join(errStored, errShown)
}

func (b *workbook) text(stored, shown string) string {
	if stored == shown {
		return stored
	}
	v, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case shown == "TRUE" || shown == "FALSE":
		return shown
	case strings.Contains(shown, ":"):
		regional := !strings.Contains(shown, " ")
		if t, err := excelize.ExcelDateToTime(v, b.from1904); err == nil && (v >= 1 || !regional) {
			date := cells.FormatDate(t.Round(time.Second))
			if regional {
				b.serials[date] = v
			}
			return date
		}
	}
	return strconv.FormatFloat(v, 'f', -1, 64) // 0.1, which is stored as 0.10000000000000001.
}

// parts returns the files within the workbook.
func (b *workbook) parts() (parts [][]byte) {
	for _, part := range b.file.Pkg.Range {
		if data, ok := part.([]byte); ok {
			parts = append(parts, data)
		}
	}
	return parts
}

var threeDecimals = regexp.MustCompile(`^\s*(-?\d{1,3}\.\d{3})\s*$`)

// typedNumbers finds the texts like 1.250. The library's streams do not tell a
// text from a number, but in the XML only a text is the content of a <t>.
func (b *workbook) typedNumbers() map[string]bool {
	typed := map[string]bool{}
	for _, part := range b.parts() {
		for _, end := range []string{"</t>", "</x:t>"} {
			for before := range bytes.SplitSeq(part, []byte(end)) {
				if match := threeDecimals.FindSubmatch(before[bytes.LastIndexByte(before, '>')+1:]); match != nil {
					typed[string(match[1])] = true
				}
			}
		}
	}
	return typed
}

// A merge is a cell that spans several rows, and holds for each of them in its
// first column.
type merge struct {
	column, last int
	text         string
}

// merges lists a sheet's tall cells by their first line.
func (b *workbook) merges(sheet string) (map[int][]merge, error) {
	// Asking the library loads the whole sheet, so look first.
	if !slices.ContainsFunc(b.parts(), func(part []byte) bool { return bytes.Contains(part, []byte("mergeCell ")) }) {
		return nil, nil
	}
	ranges, err := b.file.GetMergeCells(sheet, true)
	merges := map[int][]merge{}
	for _, r := range ranges {
		left, first, errStart := excelize.CellNameToCoordinates(r.GetStartAxis())
		_, last, errEnd := excelize.CellNameToCoordinates(r.GetEndAxis())
		if errStart == nil && errEnd == nil && last > first {
			merges[first] = append(merges[first], merge{column: left - 1, last: last})
		}
	}
	return merges, err
}

func fillDown(cells []string, open []merge) []string {
	if len(cells) == 0 {
		return cells
	}
	for i := range open {
		m := &open[i]
		for len(cells) <= m.column {
			cells = append(cells, "")
		}
		if m.text == "" {
			m.text = cells[m.column]
		}
		cells[m.column] = m.text
	}
	return cells
}
