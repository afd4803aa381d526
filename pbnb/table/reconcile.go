package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

// This file decides whether the parts of a column mean the same, so that Append may stack
// them. Its errors are sentences without their subject, the column.

// reconcile returns the origin of the stacked parts, which must have values.
func (a *appender) reconcile(parts []part) (*origin, error) {
	// A recipe follows the part that has come furthest, and then the one that needs the least.
	model := slices.MaxFunc(parts, func(p, q part) int {
		return cmp.Or(p.identity().Version-q.identity().Version, p.rawness()-q.rawness())
	})
	o := *model.made
	o.stacked = true
	replayable := true
	var seen []part // One for each way of reading, with which any other is compared.
	for _, p := range parts {
		for _, q := range slices.Concat(seen, []part{model}) {
			if err := checkParts(p, q); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(seen, func(q part) bool { return q.made.Decimal == p.made.Decimal && q.made.Unit == p.made.Unit }) {
			seen = append(seen, p)
		}
		alike, err := a.sameSteps(p.made, model.made)
		if err != nil {
			return nil, fmt.Errorf("was derived in tables %d and %d from %w: append first, and then derive it",
				min(p.table, model.table)+1, max(p.table, model.table)+1, err)
		}
		replayable = replayable && alike
		o.absorb(p.made)
	}
	if !replayable && o.Formula != "" {
		o.detach(model.name)
	}
	if slices.ContainsFunc(seen, func(p part) bool { return differ(p.made.Decimal, o.Decimal) }) {
		o.Decimal, o.Strict = 0, false // Neither mark is the usual one.
		return &o, checkMarks(parts)
	}
	return &o, nil
}

// rawness is 2 for a file's column under its name there, 1 if it was renamed, and else 0.
func (p part) rawness() int {
	switch {
	case p.isRaw():
		return 2
	case p.made.file != nil:
		return 1
	}
	return 0
}

// differ reports whether two marks are both known, and not the same.
func differ(a, b marks) bool { return a != 0 && b != 0 && a != b }

// absorb widens a new origin, so that it also reads and changes a column as the other did.
func (o *origin) absorb(other *origin) {
	o.Kind = max(o.Kind, other.Kind) // One was read as numbers, and then declared to be categories.
	o.Decimal, o.Reach = cmp.Or(o.Decimal, other.Decimal), o.Reach.with(other.Reach)
	o.Missing = slices.Concat(o.Missing, lacking(o.Missing, other.Missing))
	o.Strays, o.Verbatim = o.Strays || other.Strays, o.Verbatim || other.Verbatim
	o.Strict, o.BothMarks = o.Strict || other.Strict, o.BothMarks || other.BothMarks
	if o.Dates != other.Dates && o.Dates != "" {
		o.Dates = cells.Plain // Neither order is the usual one.
	}
	if !maps.Equal(o.Labels, other.Labels) {
		o.Labels = nil
	}
	for _, made := range other.Then {
		if !slices.ContainsFunc(o.Then, made.equals) {
			o.Then = append(slices.Clip(o.Then), made)
		}
	}
}

func (c change) equals(other change) bool {
	return c.Category == other.Category && slices.Equal(c.Missing, other.Missing)
}

// checkParts refuses two parts whose values are not of one sort.
func checkParts(p, q part) error {
	if p.table > q.table {
		p, q = q, p
	}
	const deriveInEach = "or, if they agree as they are, derive a column of a new name from it in each table"
	if p.kind != q.kind {
		return fmt.Errorf("is a %s in table %d and a %s in table %d: use AsCategory on the numbers, or read the words as missing",
			p.kind, p.table+1, q.kind, q.table+1)
	}
	for _, pair := range [][2]part{{p, q}, {q, p}} {
		one, other := pair[0], pair[1]
		if one.isAhead(other) {
			return fmt.Errorf("has been replaced by a formula in table %d, and not in table %d: append first and then derive it, %s",
				one.table+1, other.table+1, deriveInEach)
		}
		if one.made.Dates != "" && other.made.Dates == "" && other.made.file != nil {
			return fmt.Errorf("was read as dates in table %d, and not in table %d: "+
				"read that with table.DayFirst, or with table.Missing for the cells that are no dates", one.table+1, other.table+1)
		}
	}
	if p.made.Reach.clashes(q.made.Reach) {
		return fmt.Errorf("has lags or leads by periods of one length in table %d, and of another in table %d: "+
			"append first, and then make them", p.table+1, q.table+1)
	}
	if unitsClash(p.made, q.made) {
		return fmt.Errorf("is written in %s in table %d and in %s in table %d: convert it, %s",
			unitName(p.made.Unit), p.table+1, unitName(q.made.Unit), q.table+1, deriveInEach)
	}
	return nil
}

// isAhead reports whether a formula made the part in place of a column like the other.
func (p part) isAhead(other part) bool {
	mine, its := p.identity(), other.identity()
	if mine.How == its.How && mine.Version <= its.Version || !mine.How.isComputed() {
		return false
	}
	return mine.Version > its.Version || !its.How.isComputed() && p.meanings.confuses(p.name, its, mine)
}

// unitsClash reports whether two files wrote a column in units that differ. Numbers from
// Go or from a formula have none, and are taken as they are.
func unitsClash(a, b *origin) bool {
	return a.file != nil && b.file != nil && unitWarning(a.Unit, b.Unit) != ""
}

func unitName(unit string) string {
	if unit == "" {
		return "plain numbers"
	}
	return fmt.Sprintf("%.20q", unit)
}

// checkMarks is for parts of different decimal marks. It refuses one in which 1.250 could
// have either value, and neither an option nor another cell of the column says which.
func checkMarks(parts []part) error {
	for _, p := range parts {
		if p.made.file == nil || !p.cells.kept() {
			if p.made.guessedMark() {
				return fmt.Errorf("has different decimal marks, and that of table %d was a guess: %s", p.table+1, stateTheMark)
			}
			continue
		}
		if d := p.made.draft(p.cells, nil); d.ambiguous >= 0 && d.ownMark() == 0 {
			e := d.entries[d.ambiguous]
			return fmt.Errorf("has different decimal marks, so %.40q in table %d could be %s or %s: %s",
				e.text, p.table+1, formatNumber(e.withPoint), formatNumber(e.withComma), stateTheMark)
		}
	}
	return nil
}

const stateTheMark = "read that table with table.Decimal"

// guessedMark reports whether a column needed a decimal mark, and nothing in its file showed one.
func (o *origin) guessedMark() bool {
	return o.Decimal != 0 && o.file != nil && o.file.decimal == 0 && o.file.shown == 0
}

// checkVerbatim refuses a cell, such as NA, that is missing in one part and would be a level in another.
func checkVerbatim(parts []part) error {
	k := slices.IndexFunc(parts, func(p part) bool { return p.made.Verbatim && p.made.file != nil })
	if k < 0 {
		return nil
	}
	for _, p := range parts {
		if p.made.Verbatim || p.missing == 0 {
			continue
		}
		for _, cell := range p.cells.all() {
			if cell != "" && isMissing(cell) && !slices.Contains(p.declared, cell) && !slices.Contains(parts[k].declared, cell) {
				return fmt.Errorf("was read verbatim in table %d, but %q counted as missing in table %d: read both with the same options",
					parts[k].table+1, cell, p.table+1)
			}
		}
	}
	return nil
}

// sameSteps reports whether the same formulas made two columns. It is an error if
// one formula was given columns that do not mean the same, since that cannot be mended now.
func (a *appender) sameSteps(x, y *origin) (bool, error) {
	if x == y {
		return true, nil
	}
	if x.Formula != y.Formula && (x.Formula == "" || y.Formula == "" || computedBy(x.Formula) != computedBy(y.Formula)) {
		return false, nil
	}
	if x.Formula == "" {
		return true, nil
	}
	if alike, ok := a.compared[[2]*origin{x, y}]; ok {
		return alike, nil
	}
	alike := len(x.inputs) == len(y.inputs)
	for k := 0; k < len(x.inputs) && k < len(y.inputs); k++ {
		name, first, second := x.Inputs[k].Name, x.inputs[k].origin, y.inputs[k].origin
		if what := difference(first, second); what != "" {
			if isOnly(x.Formula, name) { // A plain copy is how a user says that they agree.
				return false, nil
			}
			return false, fmt.Errorf("column %q, whose %s differ", name, what)
		}
		same, err := a.sameSteps(first, second)
		if err != nil {
			return false, err
		}
		alike = alike && same
	}
	a.compared[[2]*origin{x, y}] = alike
	return alike, nil
}

// difference names what would make two inputs of a formula mean different things, if anything.
func difference(x, y *origin) string {
	ahead := func(a, b identity) bool { return a.How.isComputed() && a.Version > b.Version }
	read := x.file != nil && y.file != nil && x.Kind == y.Kind
	switch {
	case ahead(x.identity(), y.identity()) || ahead(y.identity(), x.identity()):
		return "earlier formulas"
	case !slices.Equal(x.missingCodes(), y.missingCodes()):
		return "missing codes"
	case !read:
		return ""
	case differ(x.Decimal, y.Decimal) && (x.guessedMark() || y.guessedMark()):
		return "decimal marks"
	case unitsClash(x, y):
		return "units"
	case (x.Dates == "") != (y.Dates == "") || x.Verbatim != y.Verbatim:
		return "readings"
	case x.Labels != nil && y.Labels != nil && labelsClash(x.Labels, y.Labels):
		return "value labels"
	}
	return ""
}

// labelsClash reports whether a code has one label here and another there.
func labelsClash(a, b map[int]string) bool {
	for code, label := range a {
		if other, ok := b[code]; ok && other != label {
			return true
		}
	}
	return false
}

// missingCodes returns all that was declared missing, sorted.
func (o *origin) missingCodes() []string {
	codes := slices.Clone(o.Missing)
	for _, made := range o.Then {
		codes = append(codes, made.Missing...)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// readAlike reports whether one reading turns the cells of all the parts into their values.
func readAlike(parts []part) bool {
	first := parts[0].made
	var mark marks
	for _, p := range parts {
		o := p.made
		if !p.cells.kept() || o.file == nil || differ(o.Decimal, mark) || !maps.Equal(p.valueLabels, parts[0].valueLabels) {
			return false
		}
		mark = cmp.Or(mark, o.Decimal)
		sameForm := o.file == first.file || o.file.workbook == first.file.workbook && len(o.file.typed)+len(first.file.typed) == 0 &&
			o.file.decimal == first.file.decimal && o.file.dates == first.file.dates
		if !sameForm || o.Kind != first.Kind || o.Unit != first.Unit || o.Verbatim != first.Verbatim || o.Dates != first.Dates {
			return false
		}
	}
	return true
}
