package ensemble

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// CSVOptions says how to read ballots. The zero value suits a file whose first
// column holds the labels.
type CSVOptions struct {
	// Label names the column of true classes. The default is the first.
	Label string
	// Classes lists every class. The default is the distinct labels.
	Classes []string
	// OutOfBag is the path of a second file with the same rows and the same
	// voters' columns, holding 1 or TRUE where the voter was not trained on
	// the row, and 0 or FALSE where it was.
	OutOfBag string
	// LossWeight names a column that holds the cost of a mistake on each row,
	// and MaxLoss is the limit on it. See [Ballots.WithLossWeights].
	LossWeight string
	MaxLoss    float64
}

// ReadCSV reads ballots from a file with a header, a line for each row, a
// column of labels and a column for each voter. An empty or NA cell says that
// the voter was trained on the row. Cells may be parted by commas, semicolons
// or tabs, and the file may be gzipped. A nameless first column, in which R and
// pandas put row names, is skipped. A prediction of 1.0 matches the label 1.
//
// Beside the file's text, reading takes two bytes a cell, where a table would
// take eight.
func ReadCSV(path string, o CSVOptions) (*Ballots, error) {
	b, err := readCSV(path, o)
	if err != nil {
		return nil, fmt.Errorf("ReadCSV: %w", err)
	}
	return b, nil
}

func readCSV(path string, o CSVOptions) (*Ballots, error) {
	if o.LossWeight == "" && o.MaxLoss != 0 {
		return nil, errors.New("MaxLoss is set without LossWeight: name the column of weights too")
	}
	votes, err := openSheet(path)
	if err != nil {
		return nil, err
	}
	r := ballotReader{votes: votes}
	if err := r.findColumns(o); err != nil {
		return nil, err
	}
	if o.OutOfBag != "" {
		if r.mask, err = openSheet(o.OutOfBag); err != nil {
			return nil, err
		}
		if !slices.Equal(r.mask.header, r.ballots.voters) {
			return nil, fmt.Errorf("%s has the columns %s: want the voters' columns, %s, in that order",
				o.OutOfBag, setting.List(r.mask.header), setting.List(r.ballots.voters))
		}
	}
	if err := r.findClasses(o.Classes); err != nil {
		return nil, err
	}
	if err := r.readRows(); err != nil {
		return nil, err
	}
	r.ballots.pack()
	if o.LossWeight != "" {
		return r.ballots.WithLossWeights(r.weights, o.MaxLoss)
	}
	ballots := r.ballots // A pointer into the reader would keep the file's text alive.
	return &ballots, nil
}

// A sheet is a delimited file that is being read.
type sheet struct {
	path, text string
	source     func() (cells.Row, error)
	header     []string
	skip       int // 1 if the first column holds row names.
	rows       int
}

func openSheet(path string) (*sheet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, _, err := cells.Load(file)
	if err == nil {
		text, err = cells.Text(text)
	}
	if err == nil {
		text, _, err = cells.Lines(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newSheet(path, text)
}

func newSheet(path, text string) (*sheet, error) {
	// Only the header is sure to hold no separator but the true one.
	line, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	if strings.Contains(line, "\x00") {
		return nil, fmt.Errorf("%s is not text in an encoding that can be read: save it as CSV in UTF-8", path)
	}
	separator := slices.MaxFunc([]rune{',', ';', '\t'}, func(a, b rune) int {
		return strings.Count(line, string(a)) - strings.Count(line, string(b))
	})
	s := &sheet{path: path, text: text, source: cells.Split(text, separator, 0)}
	row, err := s.source()
	if err != nil {
		return nil, fmt.Errorf("%s: want a header that names the columns: %w", path, err)
	}
	s.header = row.Clone().Cells
	if s.header[0] == "" && len(s.header) > 1 {
		s.header = s.header[1:]
		s.skip = 1
	}
	return s, nil
}

// next returns the next row, or nil after the last.
func (s *sheet) next() ([]string, error) {
	row, err := s.source()
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	s.rows++
	if want := s.skip + len(s.header); len(row.Cells) != want {
		return nil, fmt.Errorf("%s: row %d has %d cells, and the header %d: "+
			"want a cell in every column, even if it is empty", s.path, s.rows, len(row.Cells), want)
	}
	return row.Cells[s.skip:], nil
}

func (s *sheet) cellError(column int, err error) error {
	return fmt.Errorf("%s: row %d, column %q: %w", s.path, s.rows, s.header[column], err)
}

// A ballotReader turns the cells of a sheet into codes of classes.
type ballotReader struct {
	votes, mask   *sheet
	label, weight int // Columns; weight is −1 if there is none.
	voterColumns  []int
	byText        map[string]code
	byValue       map[float64]code
	weights       []float64
	ballots       Ballots
}

func (r *ballotReader) findColumns(o CSVOptions) error {
	header := r.votes.header
	path := r.votes.path
	r.label = slices.Index(header, cmp.Or(o.Label, header[0]))
	r.weight = -1
	for _, name := range []string{o.Label, o.LossWeight} {
		if name != "" && !slices.Contains(header, name) {
			return fmt.Errorf("%s has no column %q: %s", path, name, setting.Hint(name, header))
		}
	}
	if o.LossWeight != "" {
		r.weight = slices.Index(header, o.LossWeight)
		if r.weight == r.label {
			return fmt.Errorf("%s: column %q is both the label and the loss weight: name the labels' column with Label",
				path, o.LossWeight)
		}
	}
	for j, name := range header {
		if j != r.label && j != r.weight {
			r.voterColumns = append(r.voterColumns, j)
			r.ballots.voters = append(r.ballots.voters, name)
		}
	}
	if len(r.voterColumns) == 0 {
		return fmt.Errorf("%s has no voters: want a column of predictions for each, beside the labels", path)
	}
	r.ballots.maxLoss = 1
	return nil
}

func (r *ballotReader) readRows() error {
	for {
		cells, err := r.votes.next()
		if err != nil {
			return err
		}
		var mask []string
		if r.mask != nil {
			if mask, err = r.mask.next(); err != nil {
				return err
			}
			if r.mask.rows != r.votes.rows {
				return fmt.Errorf("of %s and %s, only one ends after row %d: want the same rows in both",
					r.votes.path, r.mask.path, min(r.mask.rows, r.votes.rows))
			}
		}
		if cells == nil && r.votes.rows == 0 {
			return fmt.Errorf("%s: no rows below the header", r.votes.path)
		} else if cells == nil {
			return nil
		}
		if err := r.addRow(cells, mask); err != nil {
			return err
		}
	}
}

func (r *ballotReader) addRow(cells, mask []string) error {
	label, err := r.code(r.label, cells)
	if err != nil {
		return err
	}
	if label == unscored {
		return fmt.Errorf("%s: row %d has no label in column %q: leave the row out, or list NA in Classes if it is one",
			r.votes.path, r.votes.rows, r.votes.header[r.label])
	}
	row := make([]code, len(r.voterColumns))
	for i, j := range r.voterColumns {
		if mask != nil {
			out, err := strconv.ParseBool(strings.TrimSuffix(mask[i], ".0"))
			if err != nil {
				return r.mask.cellError(i, fmt.Errorf("%q: want 1 for out of bag or 0 for in bag", mask[i]))
			}
			if !out {
				continue
			}
		}
		if row[i], err = r.code(j, cells); err != nil {
			return err
		}
	}
	if r.weight >= 0 {
		w, err := strconv.ParseFloat(cells[r.weight], 64)
		if err != nil {
			return r.votes.cellError(r.weight, fmt.Errorf("%q: want a number", cells[r.weight]))
		}
		r.weights = append(r.weights, w)
	}
	r.ballots.labels = append(r.ballots.labels, label)
	r.ballots.votes = append(r.ballots.votes, row)
	return nil
}

// code returns the class that a cell stands for: the same text, or failing that
// the same number.
func (r *ballotReader) code(column int, cells []string) (code, error) {
	cell := cells[column]
	if cell == "" {
		return unscored, nil
	}
	if c := r.byText[cell]; c != unscored || cell == "NA" {
		return c, nil
	}
	if v, err := strconv.ParseFloat(cell, 64); err == nil && r.byValue[v] != unscored {
		return r.byValue[v], nil
	}
	return unscored, fmt.Errorf("%s: row %d, column %q holds %w",
		r.votes.path, r.votes.rows, r.votes.header[column], unknownClass(cell, r.ballots.classes))
}

// findClasses gives each class its code. Unless they are stated, that takes a
// first pass over the labels.
func (r *ballotReader) findClasses(stated []string) (err error) {
	classes := slices.Clone(stated)
	if len(classes) == 0 {
		// With no labels at all, reading the rows will say what is missing.
		if classes, err = r.distinctLabels(); err != nil || len(classes) == 0 {
			return err
		}
	}
	if r.byText, err = classCodes(classes); err != nil {
		return fmt.Errorf("%s: %w", r.votes.path, err)
	}
	r.ballots.classes = classes
	r.byValue = map[float64]code{}
	for _, class := range slices.Backward(classes) {
		if v, err := strconv.ParseFloat(class, 64); err == nil {
			r.byValue[v] = r.byText[class]
		}
	}
	return nil
}

// distinctLabels lists the labels, as numbers in ascending order and then as
// text. A number that is spelt in two ways is listed once.
func (r *ballotReader) distinctLabels() ([]string, error) {
	s, err := newSheet(r.votes.path, r.votes.text)
	if err != nil {
		return nil, err
	}
	numbers, words := map[float64]string{}, map[string]bool{}
	for {
		cells, err := s.next()
		if err != nil {
			return nil, err
		} else if cells == nil {
			break
		}
		label := strings.Clone(cells[r.label]) // Or it would keep its whole line alive.
		if v, err := strconv.ParseFloat(label, 64); err == nil && !math.IsNaN(v) {
			numbers[v] = cmp.Or(numbers[v], label)
		} else if label != "" && label != "NA" {
			words[label] = true
		}
	}
	var labels []string
	for _, v := range slices.Sorted(maps.Keys(numbers)) {
		labels = append(labels, numbers[v])
	}
	return append(labels, slices.Sorted(maps.Keys(words))...), nil
}
