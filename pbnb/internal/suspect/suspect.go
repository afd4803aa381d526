// Package suspect looks for what most often spoils a fit. Among columns, that is
// row identifiers, dates, codes that pose as quantities, and traces of the
// outcome. Among rows, it is copies and repeated units, which are not independent.
//
// Its findings may warn, or cast doubt on a certificate. They never change a fit,
// because a choice made from the rows that are later certified would void the
// certificate. Silence proves nothing.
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

// Column returns warnings about a predictor, from the given rows alone.
// first holds the outcome of every row of the table.
func Column(c *table.Column, rows []int, first []bool) []string {
	p := newProfile(c, rows, first)
	if p.present.rows == 0 { // The other checks need a value to look at.
		return []string{fmt.Sprintf("Column %q has no values, so nothing is learnt from it: check the file, or %s",
			c.Name(), leaveOut)}
	}
	var warnings []string
	// What is said of a date or an identifier makes the rest beside the point.
	for _, finding := range []string{
		cmp.Or(p.date(), p.weight(), p.identifier(), p.leak(), p.manyLevels(), p.nearTwins()), p.code(),
	} {
		if finding != "" {
			warnings = append(warnings, fmt.Sprintf("Column %q %s", c.Name(), finding))
		}
	}
	return warnings
}

var (
	dateText   = regexp.MustCompile(`^(\d{4}-\d\d(-\d\d)?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?)([ T]\d.*)?$`)
	dateName   = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|dt|timestamp)($|[^a-z]))|[a-z]Date`)
	weightName = regexp.MustCompile(`(?i)wgt|^(ipw|[pfa]weight|(per|hh)wt)$|(sampl(e|ing)|survey|design|case|obs|person|final|population)[ _.]?(weight|wt)`)
	idName     = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|key|index)$|^id[^a-z])|[a-z](ID|Id)$`)
)

func (p profile) date() string {
	var is bool
	if p.Kind() == table.Category {
		is = p.all(func(g group) bool { return dateText.MatchString(g.text) })
	} else {
		// Like 20240131, or a spreadsheet's count of days.
		is = len(p.values) > 2 && p.all(func(g group) bool {
			month, day := math.Floor(math.Mod(g.number, 1e4)/100), math.Mod(g.number, 100)
			return g.number > 1900e4 && g.number < 2100e4 && month >= 1 && month <= 12 && day >= 1 && day <= 31
		}) || dateName.MatchString(p.Name()) && p.values[0].number > 1e4
	}
	if !is {
		return ""
	}
	return "looks like dates. New cases will have later ones, about which the fit knows nothing. " +
		"Derive an age or a duration, name it as the table's Time, or " + leaveOut
}

// weight finds a column by its name. A bare "weight" with many values may be in kilograms.
func (p profile) weight() string {
	bare := strings.EqualFold(strings.TrimSuffix(p.Name(), "s"), "weight") && len(p.values) <= 10
	if p.Kind() != table.Number || p.values[0].number < 0 || !bare && !weightName.MatchString(p.Name()) {
		return ""
	}
	return "looks like sampling weights, and is being used as a predictor. " +
		"State it as the table's Weights or with --weights, or " + leaveOut
}

func (p profile) identifier() string {
	distinct, n := len(p.values), p.present.rows
	is := distinct*2 > n
	if p.Kind() == table.Number {
		// Amounts may all differ too, but they do not fill a range without gaps.
		span := p.values[distinct-1].number - p.values[0].number
		is = p.all(func(g group) bool { return g.number == math.Trunc(g.number) }) &&
			(distinct == n && span < 1.5*float64(p.Len()) || idName.MatchString(p.Name()) && (is ||
				distinct > encode.MaxLevels))
	}
	if !is || n < fewestRows {
		return ""
	}
	return fmt.Sprintf("looks like an ID, with %d different values in %d rows. "+
		"What is learnt from it will not hold for new cases, so %s", distinct, n, leaveOut)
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
