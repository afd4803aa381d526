package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pbnb/pbnb/pbnb/internal/dates"
	"github.com/pbnb/pbnb/pbnb/internal/grid"
	"github.com/pbnb/pbnb/pbnb/table/internal/dta"
)

func (r *reader) readStata(data string) ([]*Column, error) {
	file, err := dta.Read(data)
	if err != nil {
		return nil, err
	}
	if len(file.Variables) == 0 {
		return nil, errors.New("it holds no variables")
	}
	r.note("Stata file of release %d.", file.Release)
	s := &stataTexts{reader: r, unicode: file.Release >= 118, cleaned: map[string]string{}}
	var columns []*Column
	for j, v := range file.Variables {
		if v.Name = cleanName(s.clean(v.Name)); v.Name == "" {
			v.Name = fmt.Sprintf("V%d", j+1)
		}
		c := s.column(v)
		if s.total > grid.MaxBytes {
			return nil, grid.CheckSize(s.total, s.total)
		}
		c.remark(s.clean(v.Description), "")
		columns = append(columns, c)
	}
	t, err := New(columns...)
	if err != nil {
		return nil, err
	}
	if len(r.verbatim) > 0 {
		t, err = t.AsCategory(r.verbatim...)
	}
	return t.Columns(), err
}

// stataTexts decodes each text of a file once, though many cells may point to it.
type stataTexts struct {
	*reader
	unicode bool // Whether the format calls for UTF-8. Old texts may still be in the file.
	cleaned map[string]string
	total   int64
}

func (s *stataTexts) clean(raw string) string {
	if s.total += int64(len(raw)); s.total > grid.MaxBytes {
		return ""
	}
	text, ok := s.cleaned[raw]
	if !ok {
		if text = raw; !utf8.ValidString(raw) || s.encoding != "" && !s.unicode {
			text, _ = decodeAs(cmp.Or(s.encoding, western), raw) // The name was checked, and bad bytes are replaced.
			if s.encoding == "" && !slices.Contains(s.warnings, westernWarning) {
				s.warn(westernWarning)
			}
		}
		text = cleanText(text)
		s.cleaned[raw] = text
	}
	return text
}

func (s *stataTexts) categories(name string, l labels) *Column {
	for i, level := range l.levels {
		if l.levels[i] = s.clean(level); slices.Contains(s.missing, l.levels[i]) {
			l.levels[i] = ""
		}
	}
	return categoryColumn(name, l)
}

func (s *stataTexts) column(v dta.Variable) *Column {
	if v.Codes != nil {
		return s.categories(v.Name, labels{v.Strings, v.Codes})
	}
	for _, code := range s.missing {
		if number, err := strconv.ParseFloat(code, 64); err == nil {
			for i, x := range v.Numbers {
				if x == number {
					v.Numbers[i] = math.NaN()
				}
			}
		}
	}
	c := numberColumn(v.Name, v.Numbers)
	if dated := stataDates(c, v.Format); dated != nil {
		return dated
	}
	if len(v.Labels) == 0 {
		return c
	}
	return s.labelled(c, v.Labels)
}

// labelled gives categories if each value has a label. Labels on only some
// values mark the ends of a scale, or codes such as 99 for "refused".
func (s *stataTexts) labelled(c *Column, names map[int32]string) *Column {
	l := distinctNumbers(c.numbers)
	named, example := 0, ""
	for i, level := range l.levels {
		code, err := strconv.ParseInt(level, 10, 32)
		if name := names[int32(code)]; err == nil && name != "" {
			named++
			example, l.levels[i] = fmt.Sprintf("%s is %.40q", level, s.clean(name)), name
		}
	}
	if named > 0 && named == len(l.levels) {
		c = s.categories(c.name, l)
		c.remark("Stata's value labels: "+example+".", "")
	} else if named > 0 {
		c.remark("", fmt.Sprintf("was read as numbers, because only %d of its %d values have labels (%s). "+
			"Declare a code for no answer with MarkMissing, or use AsCategory if all are codes.", named, len(l.levels), example))
	}
	return c
}

// stataDates converts days (%td) or milliseconds (%tc) since 1960 to text.
// It returns nil for other formats.
func stataDates(c *Column, format string) *Column {
	const epoch = -315619200_000 // 1960, in milliseconds since 1970.
	var step float64
	switch format = strings.Replace(format, "%-", "%", 1); {
	case strings.HasPrefix(format, "%td"), strings.HasPrefix(format, "%d"):
		step = 86400_000
	case strings.HasPrefix(format, "%tc"), strings.HasPrefix(format, "%tC"):
		step = 1
	}
	if step == 0 || slices.ContainsFunc(c.numbers, func(v float64) bool { return math.Abs(v*step) > 5e13 }) {
		return nil
	}
	dated := categoryColumn(c.name, encode(c.Len(), func(i int) string {
		if c.IsMissing(i) {
			return ""
		}
		return dates.Format(time.UnixMilli(epoch + int64(c.numbers[i]*step)).UTC())
	}))
	dated.remark("Dates.", "")
	return dated
}
