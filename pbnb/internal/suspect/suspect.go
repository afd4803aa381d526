// Package suspect looks for what most often spoils a fit. Among columns, that is
// row identifiers, dates, codes that pose as quantities, and traces of the
// outcome. Among rows, it is copies and repeated units, which are not independent.
//
// What it finds of identifiers, dates and units changes a fit. That precedes the split,
// so no theorem covers it, and simulations must. What it finds from the outcomes only makes
// a certificate indicative, because a choice made from those would void it. Silence proves
// nothing.
package suspect

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/table"
)

const leaveOut = "leave it out with Exclude or pbnb fit --exclude."

// fewestRows is how many values it takes before a pattern in them means anything.
const fewestRows = 20

// Column returns warnings about how well a predictor can be learnt from, in the given rows.
// first holds the outcome of every row of the table.
func Column(c *table.Column, rows []int, first []bool) []string {
	p := newProfile(c, rows, first)
	if p.present.rows == 0 { // The other checks need a value to look at.
		return []string{fmt.Sprintf("Column %q has no values, so nothing is learnt from it: check the file, or %s",
			c.Name(), leaveOut)}
	}
	var warnings []string
	for _, finding := range []string{cmp.Or(p.manyLevels(), p.nearTwins()), p.code()} {
		if finding != "" {
			warnings = append(warnings, fmt.Sprintf("Column %q %s", c.Name(), finding))
		}
	}
	return warnings
}

func (p profile) manyLevels() string {
	if p.Kind() == table.Number || len(p.values) <= encode.MaxLevels {
		return ""
	}
	return fmt.Sprintf("has %d levels, and at most the %d commonest are told apart. Group them into fewer, or %s",
		len(p.values), encode.MaxLevels, leaveOut)
}

func (p profile) nearTwins() string {
	if p.Kind() == table.Number {
		return ""
	}
	seen := map[string]string{}
	for _, g := range p.values {
		key := strings.Join(strings.Fields(strings.TrimSuffix(strings.ToLower(norm.NFKC.String(g.text)), ".")), " ")
		if twin, ok := seen[key]; ok && len(key) > 1 { // Codes of one letter often differ by case.
			return fmt.Sprintf("has the levels %.40q and %.40q, which count as different. "+
				"If they mean the same, spell them alike.", twin, g.text)
		}
		seen[key] = g.text
	}
	return ""
}

var nines = regexp.MustCompile(`^(-1|-9|-?9+[6-9])$`)

// code finds a value such as 999 or −9 that stands far from all the others.
func (p profile) code() string {
	last := len(p.values) - 1
	if p.Kind() == table.Category || last < 2 || p.present.rows < fewestRows {
		return ""
	}
	v := p.values
	for _, c := range []struct {
		group
		next, far float64 // The nearest and the farthest of the other values.
	}{{v[last], v[last-1].number, v[0].number}, {v[0], v[1].number, v[last].number}} {
		gap, spread := math.Abs(c.number-c.next), math.Abs(c.next-c.far)
		apart := math.Abs(c.number) > 1 && (c.rows > 1 && gap > spread/2 || gap > 5*spread)
		onlyNegative := c.number < 0 && c.next >= 0 && c.rows > 2 && last >= fewestRows
		if text := fmt.Sprintf("%.0f", c.number); (apart || onlyNegative) && c.number == math.Trunc(c.number) &&
			nines.MatchString(text) {
			return fmt.Sprintf("is %s in %d of %d fitted rows, and otherwise runs from %g to %g. "+
				"If that is a code and no quantity, "+
				"declare it with MarkMissing(%q, %[1]q) or pbnb fit --missing-code.",
				text, c.rows, p.present.rows+p.missing.rows, min(c.next, c.far), max(c.next, c.far), p.Name())
		}
	}
	return ""
}
