package pbnb

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

// Conditions is a rule written out for a person to apply, line by line:
//
//	refuse if Records = yes and Seniority ≤ 2
//	otherwise grant
//	A missing Seniority counts as 5.
type Conditions struct {
	// Lines gives the cases of one action, in no order that matters, and then "otherwise" the
	// other. A constant rule has one line, with "always".
	Lines []string
	// Notes says how to read missing values and unfamiliar levels, and where the payoffs come first.
	Notes []string
}

// String gives the lines and then the notes. It is empty for nil.
func (c *Conditions) String() string {
	if c == nil {
		return ""
	}
	return strings.Join(slices.Concat(c.Lines, c.Notes), "\n")
}

// Conditions writes out the rule of an [OccamTree], fitted or loaded. Following the text gives
// the decisions of [Rule.Decide]. It names the columns of the table that was given to Fit, in
// their own units. It is nil for any other learner.
func (r *Rule) Conditions() *Conditions {
	record := r.inner().Stored()
	if !isPlainTree(record) {
		return nil
	}
	tree := plainTree{&record.Encoder, &record.Form.TreeVote.Trees[0]}
	c := tree.conditions(record.Payoffs.Actions)
	c.Notes = append(c.Notes, payoffNotes(record.Payoffs, record.Policy)...)
	return c
}

// Conditions writes out the rule of an Occam tree. See [Rule.Conditions].
func (f *Fit) Conditions() *Conditions { return f.rule().Conditions() }

// isPlainTree reports whether a rule is an Occam tree: one tree, which tests columns in their
// own units and names an action at each leaf.
func isPlainTree(r *rule.Record) bool {
	vote := r.Form.TreeVote
	if r.Provenance.Learner != occamTreeName || vote == nil || len(vote.Trees) != 1 {
		return false
	}
	for node, feature := range vote.Trees[0].Feature {
		value := vote.Trees[0].Value[node]
		if feature == trees.Leaf {
			if value != 0 && value != 1 {
				return false
			}
			continue
		}
		v := r.Encoder.Variables[feature]
		indicator := (v.Kind == encode.Missing || v.Kind == encode.Level) && value == 0.5
		if v.Mean != 0 || v.Scale != 1 || v.Kind != encode.Value && !indicator {
			return false
		}
	}
	return true
}

// A plainTree is a tree with the encoding whose variables it tests.
type plainTree struct {
	*encode.Encoder
	*trees.Tree
}

// A turn is the answer to the test at one node. A route is the cases that take some turns.
type (
	turn struct {
		node   int
		passes bool
	}
	route []turn
)

// conditions lists the cases of whichever action takes less to describe, and then how to read them.
func (t plainTree) conditions(actions [2]string) *Conditions {
	leaves := t.leaves()
	for action := range leaves {
		if len(leaves[1-action]) == 0 {
			return &Conditions{Lines: []string{"always " + actions[action]}}
		}
	}
	routes := [2][]route{t.simplified(leaves[0], leaves[1]), t.simplified(leaves[1], leaves[0])}
	listed := 1
	byTurns := cmp.Compare(len(slices.Concat(routes[0]...)), len(slices.Concat(routes[1]...)))
	if cmp.Or(byTurns, cmp.Compare(len(routes[0]), len(routes[1]))) < 0 {
		listed = 0
	}
	c := &Conditions{}
	ranges := make([][]columnRange, len(t.Sources))
	for _, r := range routes[listed] {
		var clauses []string
		for _, source := range t.sourcesOf(r) {
			within := t.rangeOf(r, source)
			ranges[source] = append(ranges[source], within)
			clauses = append(clauses, within.clauses()...)
		}
		c.Lines = append(c.Lines, actions[listed]+" if "+strings.Join(clauses, " and "))
	}
	c.Lines = append(c.Lines, "otherwise "+actions[1-listed])
	for k, source := range t.Sources {
		c.Notes = append(c.Notes, readingOf(source, ranges[k])...)
	}
	return c
}

// leaves returns the route to each leaf that a case can reach, by its action.
func (t plainTree) leaves() (byAction [2][]route) {
	var walk func(node int, r route)
	walk = func(node int, r route) {
		switch {
		case !t.possible(r):
		case t.Feature[node] != trees.Leaf:
			walk(int(t.Upper[node]), slices.Concat(r, route{{node, true}}))
			walk(node+1, slices.Concat(r, route{{node, false}}))
		case t.Value[node] == 1:
			byAction[0] = append(byAction[0], r)
		default:
			byAction[1] = append(byAction[1], r)
		}
	}
	walk(0, nil)
	return byAction
}

// simplified returns shorter routes that cover the same cases together. A turn is needless if
// the route meets none of the other action's without it: "A, or not A and B" is "A, or B".
func (t plainTree) simplified(routes, others []route) []route {
	var kept []route
	for _, r := range routes {
		for k := len(r) - 1; k >= 0; k-- {
			wider := slices.Concat(r[:k], r[k+1:])
			if !slices.ContainsFunc(others, func(other route) bool { return t.possible(slices.Concat(wider, other)) }) {
				r = wider
			}
		}
		if !slices.ContainsFunc(kept, func(earlier route) bool { return t.covers(earlier, r) }) {
			kept = slices.DeleteFunc(kept, func(earlier route) bool { return t.covers(r, earlier) })
			kept = append(kept, r)
		}
	}
	slices.SortStableFunc(kept, func(a, b route) int { return cmp.Compare(len(a), len(b)) })
	return kept
}

// covers reports whether every case on the inner route is on the outer one.
func (t plainTree) covers(outer, inner route) bool {
	return !slices.ContainsFunc(outer, func(u turn) bool {
		return t.possible(slices.Concat(inner, route{{u.node, !u.passes}}))
	})
}

// possible reports whether any case can take all of a route's turns.
func (t plainTree) possible(r route) bool {
	return !slices.ContainsFunc(t.sourcesOf(r), func(source int) bool { return t.rangeOf(r, source).empty() })
}

// sourcesOf lists the columns that a route tests, in the order of their first tests.
func (t plainTree) sourcesOf(r route) (sources []int) {
	for _, u := range r {
		if source := t.Variables[t.Feature[u.node]].Source; !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// A columnRange holds the values of one column that a route allows.
type columnRange struct {
	encode.Source
	// A number, with Fill in place of a missing one, is above low and at most high.
	low, high float64
	// It may also have to be missing, or to be present.
	missing, present bool
	// A category has one of the levels in, and none of those out.
	in, out []string
}

// rangeOf merges a route's tests of one column.
func (t plainTree) rangeOf(r route, source int) columnRange {
	c := columnRange{Source: t.Sources[source], low: math.Inf(-1), high: math.Inf(1)}
	c.in = slices.Clone(c.Levels)
	for _, u := range r {
		switch v := t.Variables[t.Feature[u.node]]; {
		case v.Source != source:
		case v.Kind == encode.Level:
			c.in = slices.DeleteFunc(c.in, func(level string) bool { return (level == c.Levels[v.Level]) != u.passes })
		case v.Kind == encode.Missing && u.passes:
			c.missing = true
		case v.Kind == encode.Missing:
			c.present = true
		case u.passes:
			c.low = max(c.low, t.Value[u.node])
		default:
			c.high = min(c.high, t.Value[u.node])
		}
	}
	c.out = slices.DeleteFunc(slices.Clone(c.Levels), func(level string) bool { return slices.Contains(c.in, level) })
	return c
}

func (c columnRange) holdsFill() bool { return c.low < c.Fill && c.Fill <= c.high }

func (c columnRange) empty() bool {
	if !c.Numeric {
		return len(c.in) == 0
	}
	return c.low >= c.high || c.missing && (c.present || !c.holdsFill())
}

// compares reports whether the range is written with a threshold.
func (c columnRange) compares() bool {
	return !c.missing && !(math.IsInf(c.low, -1) && math.IsInf(c.high, 1))
}

// named returns the levels by which a range is written, and whether they are those that it allows.
func (c columnRange) named() (levels []string, allowed bool) {
	if len(c.in) == 1 {
		return c.in, true
	}
	return c.out, false
}

// clauses writes the range as conditions that must all hold.
func (c columnRange) clauses() (clauses []string) {
	name := word(c.Name)
	if !c.Numeric {
		levels, allowed := c.named()
		for _, level := range levels {
			switch {
			case level == "" && allowed:
				clauses = append(clauses, name+" is missing")
			case level == "":
				clauses = append(clauses, name+" is not missing")
			case allowed:
				clauses = append(clauses, name+" = "+word(level))
			default:
				clauses = append(clauses, name+" ≠ "+word(level))
			}
		}
		return clauses
	}
	if c.missing {
		return []string{name + " is missing"}
	}
	if c.present && c.holdsFill() {
		clauses = append(clauses, name+" is not missing")
	}
	switch {
	case !c.compares():
	case math.IsInf(c.low, -1):
		clauses = append(clauses, name+" ≤ "+exactly(c.high))
	case math.IsInf(c.high, 1):
		clauses = append(clauses, name+" > "+exactly(c.low))
	default:
		clauses = append(clauses, exactly(c.low)+" < "+name+" ≤ "+exactly(c.high))
	}
	return clauses
}

// readingOf says how to read a column's missing values and unfamiliar levels, as far as that
// bears on the ranges that were written.
func readingOf(s encode.Source, ranges []columnRange) (lines []string) {
	if len(ranges) == 0 {
		return nil
	}
	name := word(s.Name)
	if len(s.MissingCodes) > 0 {
		lines = append(lines, fmt.Sprintf("%s is missing where it is %s.", name, anyOf(s.MissingCodes)))
	}
	if s.Numeric {
		if slices.ContainsFunc(ranges, columnRange.compares) {
			lines = append(lines, fmt.Sprintf("A missing %s is compared as %s.", name, exactly(s.Fill)))
		}
		return lines
	}
	// An unknown level counts as the commonest. Only where that one is named must a reader know
	// which levels are known.
	commonest, others := s.Levels[0], s.Levels[1:]
	namesCommonest := slices.ContainsFunc(ranges, func(c columnRange) bool {
		levels, _ := c.named()
		return slices.Contains(levels, commonest)
	})
	which := "A missing or unfamiliar " + name
	switch {
	case namesCommonest && slices.Contains(s.Levels, ""):
		which = fmt.Sprintf("Any %s but %s", name, anyOf(others))
	case namesCommonest:
		which = fmt.Sprintf("Any %s but %s, even a missing one,", name, anyOf(others))
	case slices.Contains(s.Levels, ""):
		which = "An unfamiliar " + name
	}
	return append(lines, fmt.Sprintf("%s counts as %s.", which, anyOf([]string{commonest})))
}

// payoffNotes says where the payoffs decide a case, or leave it undecided.
func payoffNotes(spec payoff.Spec, policy rule.Policy) []string {
	if policy.Blind {
		return nil
	}
	first, second := spec.Actions[0], spec.Actions[1]
	costs := [2]string{mistakeCost(spec, 0), mistakeCost(spec, 1)}
	var lines []string
	if !isPositive(costs[0]) || !isPositive(costs[1]) {
		lines = append(lines,
			fmt.Sprintf("If either cost is 0 or less, ignore the conditions and take the cheaper action, or %s on a tie.",
				cmp.Or(spec.Ties, second)))
	}
	if guard := policy.Guard; guard != nil {
		lines = append(lines, fmt.Sprintf("If the cost of %s is over %s, always %s.",
			spec.Actions[1-guard.Stay], exactly(guard.Floor), spec.Actions[guard.Stay]))
	}
	if ceilings := policy.Ceilings; ceilings != nil {
		lines = append(lines, fmt.Sprintf("Leave a case undecided if its action's cost is over %s for %s, or %s for %s.",
			exactly(ceilings[0]), first, exactly(ceilings[1]), second))
	}
	if lines == nil {
		return nil
	}
	return slices.Insert(lines, 0, fmt.Sprintf("If wrong, %s costs %s, and %s costs %s.", first, costs[0], second, costs[1]))
}

// product matches a formula that only multiplies and divides names and numbers.
var product = regexp.MustCompile(`^[\pL\pN_.]+( *[*/] *[\pL\pN_.]+)*$`)

// mistakeCost returns a formula for an action's regret under the outcome for which the other is right.
func mistakeCost(spec payoff.Spec, action int) string {
	other := 1 - action
	right, wrong := spec.Pays[other][other], spec.Pays[action][other]
	earned, earnedIsConstant := spec.Constant(other, other)
	paid, paidIsConstant := spec.Constant(action, other)
	switch {
	case earnedIsConstant && paidIsConstant:
		return exactly(earned - paid)
	case paidIsConstant && paid == 0:
		return right
	}
	operator, term := "-", "("+wrong+")"
	if size, negative := strings.CutPrefix(wrong, "-"); negative && product.MatchString(size) {
		operator, term = "+", size
	} else if product.MatchString(wrong) {
		term = wrong
	}
	switch {
	case earnedIsConstant && earned == 0:
		return strings.TrimPrefix(operator, "+") + term
	case !earnedIsConstant && !product.MatchString(right):
		right = "(" + right + ")"
	}
	return right + " " + operator + " " + term
}

// isPositive reports whether a formula is a plain, positive number.
func isPositive(formula string) bool {
	x, err := strconv.ParseFloat(formula, 64)
	return err == nil && x > 0
}

// exactly writes a number with the fewest digits that read back as the same number.
func exactly(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.\-]+$`)

// word quotes a name or a level that could be taken for part of the sentence around it.
func word(s string) string {
	if plainWord.MatchString(s) && !slices.Contains([]string{"and", "or", "missing"}, s) {
		return s
	}
	return strconv.Quote(s)
}

// anyOf lists levels as "a, b or c".
func anyOf(levels []string) string {
	words := make([]string, len(levels))
	for k, level := range levels {
		words[k] = word(level)
		if level == "" {
			words[k] = "missing"
		}
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
