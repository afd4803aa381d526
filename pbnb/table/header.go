package table

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

// The layout of a file is judged from this much of its start.
const (
	sampleRows  = 200
	sampleCells = 400_000
)

// sample copies up to n rows that are not blank. With an error, it returns
// those that came before.
func sample(next func() (cells.Row, error), n int) ([]cells.Row, error) {
	var rows []cells.Row
	for cells := 0; len(rows) < n && cells < sampleCells; {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		if filled(row.Cells) > 0 {
			rows = append(rows, row.Clone())
			cells += len(row.Cells)
		}
	}
	return rows, nil
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// filledWidth returns the length of a row without the blank cells at its end.
func filledWidth(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

func cellAt(cells []string, j int) string {
	if j < 0 || j >= len(cells) {
		return ""
	}
	return cells[j]
}

// A survey describes the columns of a sample, in order to tell which of the
// rows at its top are titles, names, units or data.
type survey struct {
	rows    []cells.Row
	width   int              // The usual number of cells in a row of data.
	used    int              // Columns that hold any data.
	left    int              // The first of those.
	numeric []bool           // Whether a column holds mostly numbers.
	seen    []map[string]int // How often each text occurs in a column.
}

func newSurvey(rows []cells.Row) *survey {
	s := &survey{rows: rows}
	// The later rows are the surest to be data, but for a footer.
	body := rows[len(rows)/2:]
	widths := map[int]int{}
	widest := 0
	for _, row := range body {
		n := len(row.Cells)
		widths[n]++
		if widths[n] > widths[s.width] || widths[n] == widths[s.width] && n > s.width {
			s.width = n
		}
		widest = max(widest, n)
	}
	s.numeric, s.seen = make([]bool, widest), make([]map[string]int, widest)
	for j := range widest {
		var numbers, words int
		for _, row := range body {
			if cell := cellAt(row.Cells, j); isNumber(cell) {
				numbers++
			} else if !isMissing(cell) && !isNoNumber(cell) {
				words++
			}
		}
		if numbers+words > 0 {
			s.used++
			if s.used == 1 {
				s.left = j
			}
		}
		s.numeric[j] = numbers > 0 && numbers >= words
		if !s.numeric[j] {
			s.seen[j] = map[string]int{}
			for _, row := range rows {
				s.seen[j][cellAt(row.Cells, j)]++
			}
		}
	}
	return s
}

// votes counts the cells of a row that speak for its being data or names.
type votes struct {
	data  int // Numbers above numbers, and labels that recur.
	words int // Words above numbers.
	novel int // Texts that never recur, in a column whose others do.
}

func (s *survey) votes(i int) votes {
	var v votes
	cells := s.rows[i].Cells
	if s.lacksCorner(i) {
		cells = slices.Concat([]string{""}, cells)
	}
	for j, cell := range cells {
		switch {
		case j >= len(s.numeric) || isMissing(cell) || isNoNumber(cell):
		case s.numeric[j] && isNumber(cell), s.seen[j][cell] > 1:
			v.data++
		case s.numeric[j]:
			v.words++
		case len(s.seen[j])*2 <= len(s.rows):
			v.novel++
		}
	}
	return v
}

// lacksCorner reports whether row i is one cell short, as R writes the header
// above row names, and not because the rows below end in a separator.
func (s *survey) lacksCorner(i int) bool {
	below := s.rows[i+1:]
	return len(s.rows[i].Cells) == s.width-1 && len(below) > 0 && len(below[0].Cells) == s.width && s.startsData(below[0]) &&
		slices.ContainsFunc(below, func(row cells.Row) bool { return filledWidth(row.Cells) == s.width })
}

// startsData reports whether a row has at least as many numbers as words in
// the columns of numbers.
func (s *survey) startsData(row cells.Row) bool {
	balance := 0
	for j, numeric := range s.numeric {
		if cell := cellAt(row.Cells, j); numeric && isNumber(cell) {
			balance++
		} else if numeric && !isMissing(cell) {
			balance--
		}
	}
	return balance >= 0
}

// isTitle reports whether row i is too sparse to name the columns, or is a remark.
func (s *survey) isTitle(i int) bool {
	cells := s.rows[i].Cells
	n := filled(cells)
	if strings.HasPrefix(cells[0], "```") || (strings.HasPrefix(cells[0], "#") || strings.HasSuffix(cells[0], ":")) && n < s.used {
		return true
	}
	return n*2 < s.used || n*2 == s.used && cellAt(cells, s.left) != "" && !s.lacksCorner(i)
}

// top returns the first row that is not part of a title.
func (s *survey) top() int {
	first := 0
	for first < len(s.rows) && s.isTitle(first) {
		first++
	}
	if first == len(s.rows) {
		return 0
	}
	// Above a narrow table, "Rows,40" passes for data. A fuller row of names
	// below it gives it away.
	most := filled(s.rows[first].Cells)
	for i := first + 1; i < min(len(s.rows)-1, first+30); i++ {
		if n := filled(s.rows[i].Cells); n > most {
			if v := s.votes(i); v.data == 0 && v.words > 0 && (v.words+v.novel > 1 || len(s.rows[first].Cells) < s.width) && !s.isUnits(i) {
				return i
			}
			break
		}
	}
	return first
}

// isHeader reports whether row i, the top one, holds names.
func (s *survey) isHeader(i int) bool {
	v := s.votes(i)
	return v.data == 0 || v.words > 0 || v.novel >= v.data || s.lacksCorner(i) || countsUp(s.rows[i].Cells) ||
		!slices.Contains(s.numeric, true) && v.data < filled(s.rows[i].Cells)
}

// countsUp recognises names such as 2019, 2020, or the 0, 1, 2 of pandas.
func countsUp(cells []string) bool {
	var first, n int
	for _, cell := range cells {
		if !isNumber(cell) {
			continue
		}
		v, err := strconv.Atoi(cell)
		if n == 0 {
			first = v
		}
		if err != nil || v != first+n {
			return false
		}
		n++
	}
	return n >= 3 && first == 0 || n >= 4 && first == 1 && n == len(cells) || n >= 2 && first >= 1900 && first <= 2100
}

var (
	unitCell = regexp.MustCompile(`^(?i:[-–—%#]|\pS+|[(\[].*[)\]]|°.?|[kmc]?[gm]|lbs?|eur|usd|gbp|(year|yr|month|week|day|hour|unit)s?)$`)
	// A ruling underlines the names in Markdown and in the output of databases.
	ruling = regexp.MustCompile(`^[-=:+ ]*(---|===)[-=:+ ]*$`)
	// A serial name, such as X1 or V23, was made up by a program.
	serialName = regexp.MustCompile(`^(?i:[a-z]?|var|col|column|field)[ _]?\d{1,3}$`)
)

func (s *survey) isRuling(i int) bool { return ruling.MatchString(strings.Join(s.rows[i].Cells, " ")) }

// isRecords reports whether each cell of row i is like {"ImportId":"QID1"}, and the
// row above is not.
func (s *survey) isRecords(i int) bool {
	other := func(cell string) bool {
		return cell != "" && !(strings.HasPrefix(cell, "{") && strings.HasSuffix(cell, "}"))
	}
	return filled(s.rows[i].Cells) > 1 && !slices.ContainsFunc(s.rows[i].Cells, other) && slices.ContainsFunc(s.rows[i-1].Cells, other)
}

func (s *survey) isUnits(i int) bool {
	var units, dashes int
	cells := s.rows[i].Cells
	for j, cell := range cells {
		if cell == "-" {
			dashes++
		} else if j < len(s.numeric) && s.numeric[j] && len(cell) < 40 && unitCell.MatchString(cell) {
			units++
		}
	}
	n := filled(cells)
	return (units+dashes)*2 > n && (units > 0 || n < s.used)
}

// continuesHeader reports whether row i, below a header, is no data either.
// One stray word must not pass for that, so it takes two.
func (s *survey) continuesHeader(i int) bool {
	if i >= len(s.rows)-1 {
		return false
	}
	if s.isRuling(i) {
		return true
	}
	v := s.votes(i)
	return v.data == 0 && (v.words > 0 && v.words+v.novel > 1 || s.isUnits(i) && slices.Contains(s.numeric, true))
}

// noNames is the merit of a row of units or dashes.
const noNames = math.MinInt

// merit rates row i as a source of names: distinct, and chosen by a person.
func (s *survey) merit(i int) int {
	if s.isUnits(i) || s.isRuling(i) {
		return noNames
	}
	names := map[string]bool{"": true}
	merit := 0
	for j, cell := range s.rows[i].Cells {
		if !names[cell] {
			names[cell] = true
			merit += 2
			if serialName.MatchString(cell) || cell == string(rune('A'+j%26)) {
				merit--
			}
		} else if cell != "" {
			merit-- // The name of a group, repeated above each of its columns.
		}
	}
	return merit
}

// betterNames reports whether row i names the columns better than row j.
// Between equals, the one with more words is taken to describe them.
func (s *survey) betterNames(i, j int) bool {
	spaces := func(i int) int { return strings.Count(strings.Join(s.rows[i].Cells, ""), " ") }
	return s.merit(i) > s.merit(j) || s.merit(i) == s.merit(j) && spaces(j)-spaces(i) > filled(s.rows[i].Cells)/2
}

// A layout says where the data start and what the columns are called.
type layout struct {
	names    []string // "" where a column has none.
	header   []string // The cells of the header's row, or nil.
	first    int      // The first row of data in the sample.
	rowNames bool     // Whether the header lacks a cell above the first column.
}

const headerAdvice = "To choose the line with the names, use table.Header(line) or --header LINE; 0 means none."

func (r *reader) findLayout(rows []cells.Row) layout {
	s := newSurvey(rows)
	top := 0
	if r.header == nil {
		top = s.top()
	}
	r.noteSkipped(rows[:top], "above the table")
	if r.header != nil && *r.header == 0 || r.header == nil && !s.isHeader(top) {
		if r.header == nil {
			r.warn("Line %d looks like data, so the columns are named V1, V2, and so on. %s", rows[top].Line, headerAdvice)
		}
		return layout{names: make([]string, max(s.width, len(s.numeric))), first: top}
	}

	chosen, end, certain := r.chooseHeader(s, top)
	if end > top+1 || top > 0 {
		r.note("The names come from line %d.", rows[chosen].Line)
	}
	l := layout{header: rows[chosen].Cells, first: end, rowNames: !r.file.workbook && s.lacksCorner(chosen)}
	l.names = slices.Clone(l.header)
	if name, ok := strings.CutPrefix(l.names[0], "# "); ok && !strings.HasPrefix(name, "of ") && !r.file.workbook {
		l.names[0] = name // NumPy writes its header as a comment.
	}
	for i := end - 1; i >= max(top-1, 0); i-- {
		if i == chosen || i < top && (rows[i].Below() != rows[top].Line || filled(rows[i].Cells) < 2) {
			continue
		}
		if i >= top {
			r.noteSkipped(rows[i:i+1], "as a further header")
			if !certain && i > chosen && s.merit(i) != noNames {
				r.warn("Lines %d and %d both look like headers. The first gave the names and the other was skipped. %s",
					rows[chosen].Line, rows[i].Line, headerAdvice)
			}
		}
		// A cell that spans both rows of a header has its text in only one.
		if s.merit(i) == noNames {
			continue
		}
		for j, name := range rows[i].Cells {
			if j == len(l.names) && r.file.workbook {
				l.names = append(l.names, "")
			}
			if j < len(l.names) && l.names[j] == "" {
				l.names[j] = name
			}
		}
	}
	if l.rowNames {
		l.names = slices.Insert(l.names, 0, "")
	}
	return l
}

// chooseHeader returns the row of names and the first row of data, given the top row
// of the header. The choice is certain if it does not rest on how the names look.
func (r *reader) chooseHeader(s *survey, top int) (chosen, end int, certain bool) {
	chosen, end = top, top+1
	// A survey tool writes short names, the questions' wording, and its own record of each.
	exported := top+2 < len(s.rows) && s.isRecords(top+2)
	if exported {
		end = top + 3
	}
	for ; !exported && end < top+4 && s.continuesHeader(end); end++ {
		if r.header == nil && s.betterNames(end, chosen) {
			chosen = end
		}
	}
	if r.header != nil || r.recipe == nil {
		return chosen, end, exported || r.header != nil
	}
	// New cases take their names from the row that gave those of the fit.
	readings := r.recipe.readings()
	known := func(i int) (n int) {
		for _, name := range s.rows[i].Cells {
			if _, ok := readings[nameKey(name)]; ok {
				n++
			}
		}
		return n
	}
	for i := top; i < end; i++ {
		if known(i) > known(chosen) {
			chosen = i
		}
	}
	return chosen, end, exported
}

func (r *reader) noteSkipped(rows []cells.Row, why string) {
	if len(rows) > 0 {
		r.note("Skipped %s %s: %s.", describeLines(rows), why, excerpt(rows[0]))
	}
}

func describeLines(rows []cells.Row) string {
	first, last := rows[0].Line, rows[len(rows)-1].Line
	if first == last {
		return "line " + strconv.Itoa(first)
	}
	return "lines " + strconv.Itoa(first) + " to " + strconv.Itoa(last)
}

// excerpt quotes the start of a row.
func excerpt(row cells.Row) string {
	cells := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
	text := []rune(strings.Join(cells[:min(len(cells), 8)], ", "))
	if len(text) > 40 {
		text = append(text[:40], '…')
	}
	return strconv.Quote(string(text))
}
