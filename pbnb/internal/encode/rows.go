package encode

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// largestValue is the greatest size of a predictor, so that its square is
	// finite.
	largestValue = 1e150
	// farthest limits a variable that is not clipped, so that its powers stay
	// within the range of the float32 kernel.
	farthest = 1e12
)

// Rows is an Encoder applied to one table. It is safe for concurrent use.
type Rows struct {
	encoder  *Encoder
	columns  []column
	given    map[int][]float64 // Variables whose values in every row are known already.
	formulas *sync.Map         // Those of trees' features, once they are asked for.
}

// column reads one Source from a table.
type column struct {
	values  *table.Column
	levels  []int32   // For a category, each row's index in Source.Levels, or −1.
	numbers []float64 // Each row's effect, if it is not that of its level.
	missing int
	unseen  int
}

// Bind finds the Encoder's columns in a table, by name.
func (e *Encoder) Bind(t *table.Table) (*Rows, error) {
	r := &Rows{encoder: e, columns: make([]column, len(e.Sources)), formulas: new(sync.Map)}
	taken := make(map[string]string, len(e.Sources))
	for k, s := range e.Sources {
		c, err := s.find(t)
		if err != nil {
			return nil, fmt.Errorf("the rule reads column %q: %w", s.Name, err)
		}
		if other, ok := taken[c.Name()]; ok {
			return nil, fmt.Errorf("the rule reads columns %q and %q, and the table has only %q: add the other", other, s.Name, c.Name())
		}
		taken[c.Name()] = s.Name
		if s.Numeric {
			r.columns[k].values, err = asNumbers(c)
			if err != nil {
				return nil, err
			}
		} else {
			r.columns[k] = bindLevels(c, s.Levels)
		}
		r.columns[k].missing = c.Missing()
	}
	if e.Formulas == nil {
		return r, nil
	}
	return r, r.evaluate()
}

// find returns the source's column, with its declared codes missing.
func (s Source) find(t *table.Table) (*table.Column, error) {
	if len(s.MissingCodes) > 0 {
		var err error
		if t, err = t.Select(s.Name); err == nil {
			t, err = t.MarkMissing(s.Name, s.MissingCodes...)
		}
		if err != nil {
			return nil, errors.Unwrap(err) // The user made neither call.
		}
	}
	return t.Column(s.Name)
}

// Read returns the Encoder's columns of a table as they were when it was learnt:
// with the declared codes missing, and with numbers as numbers.
func (e *Encoder) Read(t *table.Table) (*table.Table, error) {
	bound, err := e.Bind(t)
	if err != nil {
		return nil, err
	}
	return bound.table()
}

func (r *Rows) table() (*table.Table, error) {
	columns := make([]*table.Column, len(r.columns))
	for k := range columns {
		columns[k] = r.columns[k].values
	}
	return table.New(columns...)
}

// CheckNumbers refuses a column with a number that is too large to be encoded.
func CheckNumbers(c *table.Column) error {
	for i := range c.Len() {
		if v := c.Float(i); math.Abs(v) > largestValue {
			return fmt.Errorf("row %d of column %q holds %g, and a predictor must be finite and of size at most %g: mend the value or mark it as missing", i+1, c.Name(), v, largestValue)
		}
	}
	return nil
}

// asNumbers returns a column that the rule knows as numbers, even if it
// arrived as text.
func asNumbers(c *table.Column) (*table.Column, error) {
	if c.Kind() != table.Number {
		values := make([]float64, c.Len())
		for i := range values {
			v, err := strconv.ParseFloat(strings.TrimSpace(c.Spelling(i)), 64)
			switch {
			case c.IsMissing(i):
				v = math.NaN()
			case err != nil:
				return nil, fmt.Errorf("row %d of column %q holds %q, but the rule was fitted with numbers there: mend the value or mark it as missing", i+1, c.Name(), c.Text(i))
			}
			values[i] = v
		}
		c = table.Numbers(c.Name(), values)
	}
	return c, CheckNumbers(c)
}

// levelText spells a row's level in a form that survives being saved.
func levelText(c *table.Column, i int) string {
	if c.IsMissing(i) {
		return ""
	}
	return strings.ToValidUTF8(c.Text(i), "\uFFFD")
}

func bindLevels(c *table.Column, levels []string) column {
	known := make(map[string]int32, len(levels))
	if c.Kind() == table.Number {
		// A few rows of a category with levels such as "01" may arrive as
		// numbers, with no spelling.
		for k, level := range levels {
			if v, err := strconv.ParseFloat(level, 64); err == nil {
				known[table.Numbers("", []float64{v}).Text(0)] = int32(k)
			}
		}
	}
	for k, level := range levels {
		known[level] = int32(k)
	}
	bound := column{values: c, levels: make([]int32, c.Len())}
	for i := range bound.levels {
		k, ok := known[c.Spelling(i)]
		if !ok {
			k, ok = known[levelText(c, i)]
		}
		if !ok {
			k = -1
			if !c.IsMissing(i) {
				bound.unseen++
			}
		}
		bound.levels[i] = k
	}
	return bound
}

// Unfamiliar counts, for the Encoder's k-th source, the rows that are missing
// and those whose level it does not know.
func (r *Rows) Unfamiliar(k int) (missing, unseen int) {
	return r.columns[k].missing, r.columns[k].unseen
}

// Width returns the number of variables.
func (r *Rows) Width() int { return r.encoder.Width() }

// Limit returns the greatest size of a variable, once it is standardised.
func (e *Encoder) Limit(v Variable) float64 {
	switch {
	case v.Kind == RankBump, v.Kind == Ramp:
		return 1
	case v.Kind == Trees, v.Kind == Formula, e.Clip == 0:
		return farthest
	case v.Kind == Value && v.Unclipped:
		return max(e.Clip, farthest)
	}
	return e.Clip
}

// Variables returns the variables of some rows, row after row.
func (r *Rows) Variables(rows []int) []float64 {
	width := r.Width()
	x, places := make([]float64, len(rows)*width), make([]float64, len(rows))
	placed := -1 // A column's bumps lie side by side, and share its places.
	for j := range r.encoder.Variables {
		v := &r.encoder.Variables[j]
		if (v.Kind == RankBump || v.Kind == Ramp) && placed != v.Source {
			placed = v.Source
			for k, i := range rows {
				places[k] = r.encoder.Sources[v.Source].place(r.raw(v, i))
			}
		}
		set := func(value func(k int) float64) {
			for k := range rows {
				x[k*width+j] = value(k)
			}
		}
		limit := r.encoder.Limit(*v)
		standard := func(raw float64) float64 { return min(max((raw-v.Mean)/v.Scale, -limit), limit) }
		switch v.Kind {
		case Trees:
			scores := r.Trees(j, rows)
			set(func(k int) float64 { return standard(scores[k]) })
		case Formula:
			values := r.given[j]
			set(func(k int) float64 { return standard(values[rows[k]]) })
		case RankBump:
			set(func(k int) float64 { return bump(standard(places[k])) })
		case Ramp:
			set(func(k int) float64 { return standard(places[k]) })
		case Bump:
			set(func(k int) float64 { return bump(standard(r.raw(v, rows[k]))) })
		default:
			set(func(k int) float64 { return standard(r.raw(v, rows[k])) })
		}
	}
	return x
}

// Raw returns variable j of row i before it is standardised.
func (r *Rows) Raw(j, i int) float64 { return r.raw(&r.encoder.Variables[j], i) }

func (r *Rows) raw(v *Variable, i int) float64 {
	c := &r.columns[v.Source]
	if v.Kind == Level {
		return arith.Indicator(int(max(c.levels[i], 0)) == v.Level) // An unknown level counts as the commonest.
	}
	x := r.number(v.Source, i)
	if v.Kind == Missing {
		return arith.Indicator(math.IsNaN(x))
	}
	if math.IsNaN(x) {
		x = r.encoder.Sources[v.Source].Fill
	}
	if v.Kind == Stump {
		return arith.Indicator(x > v.Threshold)
	}
	return x
}

// number returns row i of a column: its value, or its level's effect, or else the place of its level.
func (r *Rows) number(k, i int) float64 {
	switch c := &r.columns[k]; {
	case c.levels == nil:
		return c.values.Float(i)
	case c.numbers != nil:
		return c.numbers[i]
	case r.encoder.Sources[k].Effects != nil:
		return effectOf(r.encoder.Sources[k].Effects, c.levels[i])
	default:
		return float64(c.levels[i]) // An unknown level, at −1, joins the commonest in the first bin.
	}
}

// Matrix returns the features of the given rows under a basis, row by row.
func (r *Rows) Matrix(b Basis, rows []int) []float64 {
	q := len(b)
	phi := make([]float64, len(rows)*q)
	rest := phi
	for chunk := range slices.Chunk(rows, 512) {
		x := r.Variables(chunk)
		for k := range chunk {
			b.Expand(rest[:q], x[k*r.Width():])
			rest = rest[q:]
		}
	}
	return phi
}
