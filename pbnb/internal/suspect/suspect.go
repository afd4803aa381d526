// Package suspect looks for the columns that most often spoil a fit: row
// identifiers, dates, codes that pose as quantities, and copies of the outcome.
//
// Its findings are advice. They never change a fit, because a choice made from
// the rows that are later certified would void the certificate.
package suspect

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/table"
)

const leaveOut = "leave it out with Exclude or --exclude."

// fewestRows is how many values it takes before a pattern in them means anything.
const fewestRows = 20

// A group is the rows that share a value.
type group struct {
	number      float64
	text        string
	rows, first int // All of them, and those with the first outcome.
}

// errors counts the rows that the better constant guess gets wrong.
func (g group) errors() int { return min(g.first, g.rows-g.first) }

func (g group) plus(h group) group { return group{rows: g.rows + h.rows, first: g.first + h.first} }

// A profile is a column's values in some rows, with their outcomes.
type profile struct {
	*table.Column
	values           []group // In order.
	present, missing group
}

// Column returns warnings about a predictor, from the given rows alone.
// first holds the outcome of every row of the table.
func Column(c *table.Column, rows []int, first []bool) []string {
	p := newProfile(c, rows, first)
	if p.present.rows == 0 { // The other checks need a value to look at.
		return []string{fmt.Sprintf("Column %q has no values, so nothing is learnt from it: check the file, or %s", c.Name(), leaveOut)}
	}
	var warnings []string
	// What is said of a date or an identifier makes the rest beside the point.
	for _, finding := range []string{cmp.Or(p.date(), p.identifier(), p.leak(), p.manyLevels(), p.nearTwins()), p.code()} {
		if finding != "" {
			warnings = append(warnings, fmt.Sprintf("Column %q %s", c.Name(), finding))
		}
	}
	return warnings
}

func newProfile(c *table.Column, rows []int, first []bool) profile {
	p := profile{Column: c}
	var keys [2][]float64 // The numbers, or the codes of the levels, by outcome.
	for _, i := range rows {
		one := group{rows: 1}
		if first[i] {
			one.first = 1
		}
		if c.IsMissing(i) {
			p.missing = p.missing.plus(one)
			continue
		}
		key := c.Float(i)
		if c.Kind() == table.Category {
			key = float64(c.Code(i))
		}
		keys[one.first], p.present = append(keys[one.first], key), p.present.plus(one)
	}
	slices.Sort(keys[0])
	slices.Sort(keys[1])
	for len(keys[0])+len(keys[1]) > 0 {
		side := 0
		if len(keys[0]) == 0 || len(keys[1]) > 0 && keys[1][0] < keys[0][0] {
			side = 1
		}
		if key := keys[side][0]; len(p.values) == 0 || p.values[len(p.values)-1].number != key {
			p.values = append(p.values, group{number: key})
		}
		last := &p.values[len(p.values)-1]
		last.rows, last.first, keys[side] = last.rows+1, last.first+side, keys[side][1:]
	}
	if c.Kind() == table.Category {
		levels := c.Levels()
		for k := range p.values {
			p.values[k].text = levels[int(p.values[k].number)]
		}
	}
	return p
}

func (p profile) all(is func(group) bool) bool {
	return !slices.ContainsFunc(p.values, func(g group) bool { return !is(g) })
}

var (
	dateText = regexp.MustCompile(`^(\d{4}-\d\d(-\d\d)?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?)([ T]\d.*)?$`)
	dateName = regexp.MustCompile(`(?i:(^|[^a-z])(date|datum|dt|timestamp)($|[^a-z]))|[a-z]Date`)
	idName   = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|key|index)$|^id[^a-z])|[a-z](ID|Id)$`)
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
		"Derive an age or a duration, test on the latest rows with Holdout(ByTime(…)), or " + leaveOut
}

func (p profile) identifier() string {
	distinct, n := len(p.values), p.present.rows
	is := distinct*2 > n
	if p.Kind() == table.Number {
		// Amounts may all differ too, but they do not fill a range without gaps.
		span := p.values[distinct-1].number - p.values[0].number
		is = p.all(func(g group) bool { return g.number == math.Trunc(g.number) }) &&
			(distinct == n && span < 1.5*float64(p.Len()) || idName.MatchString(p.Name()) && (is || distinct > encode.MaxLevels))
	}
	if !is || n < fewestRows {
		return ""
	}
	return fmt.Sprintf("looks like an ID, with %d different values in %d rows. What is learnt from it will not hold for new cases, so %s", distinct, n, leaveOut)
}

// leak finds a column from which one threshold, or one list of levels, removes
// nineteen in twenty of the errors of the better constant guess.
func (p profile) leak() string {
	errors := 0
	if p.Kind() == table.Category {
		if len(p.values)*5 > p.present.rows {
			return "" // Levels with a row or two each would fit any outcome.
		}
		for _, g := range p.values {
			errors += g.errors()
		}
	} else {
		errors = p.present.errors()
		var below group
		for _, g := range p.values {
			below = below.plus(g)
			above := group{rows: p.present.rows - below.rows, first: p.present.first - below.first}
			errors = min(errors, below.errors()+above.errors())
		}
	}
	errors += p.missing.errors()
	whole := p.present.plus(p.missing)
	if whole.errors() < fewestRows/2 || errors*20 > whole.errors() {
		return ""
	}
	return fmt.Sprintf("gives the outcome away: by itself it predicts %d of %d rows. If it is known only after the decision, "+
		"the rule and its certificates are worthless for new cases, so %s", whole.rows-errors, whole.rows, leaveOut)
}

func (p profile) manyLevels() string {
	if p.Kind() == table.Number || len(p.values) <= encode.MaxLevels {
		return ""
	}
	return fmt.Sprintf("has %d levels, and at most the %d commonest are told apart. Group them into fewer, or %s", len(p.values), encode.MaxLevels, leaveOut)
}

func (p profile) nearTwins() string {
	if p.Kind() == table.Number {
		return ""
	}
	seen := map[string]string{}
	for _, g := range p.values {
		key := strings.Join(strings.Fields(strings.TrimSuffix(strings.ToLower(norm.NFKC.String(g.text)), ".")), " ")
		if twin, ok := seen[key]; ok && len(key) > 1 { // Codes of one letter often differ by case.
			return fmt.Sprintf("has the levels %.40q and %.40q, which count as different. If they mean the same, spell them alike.", twin, g.text)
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
		if text := fmt.Sprintf("%.0f", c.number); (apart || onlyNegative) && c.number == math.Trunc(c.number) && nines.MatchString(text) {
			return fmt.Sprintf("is %s in %d of %d fitted rows, and otherwise runs from %g to %g. If that is a code and no quantity, "+
				"declare it with MarkMissing(%q, %[1]q) or --missing-code.", text, c.rows, p.present.rows+p.missing.rows, min(c.next, c.far), max(c.next, c.far), p.Name())
		}
	}
	return ""
}
