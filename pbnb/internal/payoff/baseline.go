package payoff

import (
	"fmt"
	"slices"
	"strings"
)

// Baseline is a rule against which gains are measured.
type Baseline struct {
	Name string
	// Chances holds the chance with which it takes each action, whatever the case. It is nil
	// for the incumbent, which decides case by case.
	Chances []float64
}

// TheIncumbent is the name of the baseline that is in use today.
const TheIncumbent = "the incumbent"

// Baselines returns the constant rule of each action, and then any incumbent. Always taking
// an action would break a budget on it, so taking it at random within the budget stands in.
func (s Spec) Baselines() []Baseline {
	names := s.Names()
	var all []Baseline
	for action, name := range names {
		b := Baseline{"always " + name, make([]float64, len(names))}
		b.Chances[action] = 1
		if budget, ok := s.budgetOn(action); ok {
			b.Name = fmt.Sprintf("%s at random in %.4g%%", name, 100*budget)
			if len(names) > 2 {
				b.Name += ", else " + names[s.fallback()]
			}
			b.Chances[action] = budget
			b.Chances[s.fallback()] += 1 - budget
		}
		all = append(all, b)
	}
	if s.Incumbent != "" {
		all = append(all, Baseline{Name: TheIncumbent})
	}
	return all
}

// fallback returns an action that has no budget: the second, if it has none.
func (s Spec) fallback() int {
	actions := len(s.Names())
	for step := range actions {
		action := (1 + step) % actions
		if _, limited := s.budgetOn(action); !limited {
			return action
		}
	}
	return 1
}

// Quoted returns the indices of the baselines over the best of which the gain is quoted: the
// incumbent, or a cautious rule's own action, or else the constant rules that keep to every
// constraint. If none does, it is one that keeps to the budgets.
func (s Spec) Quoted() (quoted []int) {
	actions := len(s.Names())
	if s.Incumbent != "" {
		return []int{actions}
	}
	if stay, cautious := s.Stay(); cautious {
		return []int{stay}
	}
	for action := range actions {
		if !slices.ContainsFunc(s.Constraints, func(c Constraint) bool { return c.bars(action) }) {
			quoted = append(quoted, action)
		}
	}
	if quoted == nil {
		return []int{s.fallback()}
	}
	return quoted
}

// QuotedName names what the gain is quoted over.
func (s Spec) QuotedName() string {
	var names []string
	for _, k := range s.Quoted() {
		names = append(names, s.Baselines()[k].Name)
	}
	best := "the best "
	if len(names) == 2 {
		best = "the better "
	}
	switch len(names) {
	case 1:
		return names[0]
	case len(s.Names()):
		return best + "constant rule"
	}
	return best + "of " + strings.Join(names, " and ")
}

// Stay returns the index of the action that a cautious rule keeps to, if it is one.
func (s Spec) Stay() (action int, cautious bool) {
	return slices.Index(s.Names(), s.Cautious), s.Cautious != ""
}

// ActsOf returns what a baseline does on each row.
func (r Rewards) ActsOf(b Baseline) Acts {
	if b.Chances == nil {
		return Taking(r.Incumbent, len(r.Earned))
	}
	acts := make(Acts, len(b.Chances))
	for action, chance := range b.Chances {
		acts[action] = slices.Repeat([]float64{chance}, r.Len())
	}
	return acts
}

// Always returns the acts of the rule that takes one action on every row.
func (r Rewards) Always(action int) Acts {
	return Taking(slices.Repeat([]int{action}, r.Len()), len(r.Earned))
}
