package pbnb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

// Conditions is a rule written out for a person to apply, line by line:
//
//	refuse if Records = yes and Seniority ≤ 2
//	otherwise grant
//	A missing Seniority is compared as 5.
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
