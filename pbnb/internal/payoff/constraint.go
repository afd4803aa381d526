package payoff

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Constraint limits a [Rate] over the population. A policy keeps to it by charging a price,
// and a certificate claims the limit.
type Constraint struct {
	Of    string  `json:"of"` // [bound.ActionRate], [bound.Precision], [bound.Recall] or [bound.RateGap].
	Limit float64 `json:"limit"`
	// Action is the one that a budget is on. The others are about the first.
	Action int `json:"action,omitempty"`
	// Others is true if it is about all the other actions together instead: those of a trial
	// with several treatments, whose Action is then the control.
	Others bool `json:"others,omitempty"`
	// Column holds the groups of a gap, and Groups their values.
	Column string   `json:"column,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Slack is true of a least precision that always acting kept to, in the rows that a rule
	// learnt from.
	Slack bool `json:"slack,omitempty"`
}

// AtMost reports whether the limit is an upper one.
func (c Constraint) AtMost() bool { return c.Of == bound.ActionRate || c.Of == bound.RateGap }

// Room returns how far a value lies within the limit. It is negative beyond it.
func (c Constraint) Room(value float64) float64 {
	if c.AtMost() {
		return c.Limit - value
	}
	return value - c.Limit
}

// Use returns what a unit of the constraint's price is charged on its action, under each
// outcome. A gap charges that in one group, and pays it in another.
func (c Constraint) Use() [2]float64 {
	if c.Others { // To charge every treatment is to pay the control.
		return [2]float64{-1, -1}
	}
	switch c.Of {
	case bound.Precision:
		return [2]float64{c.Limit - 1, c.Limit}
	case bound.Recall:
		return [2]float64{-1, -1e-6} // So a high enough price reaches even the cases that a score rules out.
	}
	return [2]float64{1, 1}
}

// Counts reports whether an action is among those whose share the constraint limits.
func (c Constraint) Counts(action int) bool { return (action == c.Action) != c.Others }

// Acting returns a constraint of some kind on what it is to act: the first action, or in a trial any treatment.
func (s Spec) Acting(c Constraint) Constraint {
	if s.HasArms() {
		c.Action, c.Others = Control, true
	}
	return c
}

// ActingName names that.
func (s Spec) ActingName() string { return s.ActionOf(s.Acting(Constraint{})) }

// Acted returns the chance of it on each row.
func (s Spec) Acted(acts Acts) []float64 { return s.Acting(Constraint{}).counted(acts) }

// counted returns each row's chance of an action that the constraint counts.
func (c Constraint) counted(acts Acts) []float64 {
	if !c.Others {
		return acts[c.Action]
	}
	chances := make([]float64, len(acts[c.Action]))
	for action := range acts {
		if c.Counts(action) {
			floats.Add(chances, acts[action])
		}
	}
	for i, chance := range chances {
		chances[i] = min(chance, 1) // Their sum may have been rounded up.
	}
	return chances
}

// ActionOf names the action whose share a constraint limits.
func (s Spec) ActionOf(c Constraint) string {
	if c.Others {
		return "any treatment"
	}
	return s.Names()[c.Action]
}

// bars reports whether always taking an action breaks the constraint.
func (c Constraint) bars(action int) bool {
	switch c.Of {
	case bound.ActionRate:
		return c.Counts(action)
	case bound.Precision:
		return action == 0 && !c.Slack
	case bound.Recall:
		return action != 0
	}
	return false
}

// budgetOn returns the tightest of those that count an action.
func (s Spec) budgetOn(action int) (share float64, ok bool) {
	share = 1
	for _, c := range s.Constraints {
		if c.Of == bound.ActionRate && c.Counts(action) {
			share, ok = min(share, c.Limit), true
		}
	}
	return share, ok
}

// Method returns the name of the builder's method that states the constraint.
func (c Constraint) Method() string {
	return map[string]string{
		bound.ActionRate: "Budget", bound.Precision: "MinPrecision", bound.Recall: "MinRecall", bound.RateGap: "MaxGap",
	}[c.Of]
}

// Call returns the call that states a constraint.
func (s Spec) Call(c Constraint) string {
	switch {
	case c.Of == bound.RateGap:
		return fmt.Sprintf("MaxGap(%q, %g)", c.Column, c.Limit)
	case !c.Others && (c.Action != 0 || s.HasArms()):
		return fmt.Sprintf("BudgetOn(%q, %g)", s.Names()[c.Action], c.Limit)
	}
	return fmt.Sprintf("%s(%g)", c.Method(), c.Limit)
}

// Title names a constraint in a sentence.
func (s Spec) Title(c Constraint) string {
	switch c.Of {
	case bound.Precision:
		return "the least precision"
	case bound.Recall:
		return "the least recall"
	case bound.RateGap:
		return "the largest gap by " + c.Column
	}
	return "the budget on " + s.ActionOf(c)
}

// Subject says in words what a constraint limits.
func (s Spec) Subject(c Constraint) string {
	action, outcome := s.ActionOf(c), s.Column+" is "+s.Outcomes[0]
	switch c.Of {
	case bound.Precision:
		return fmt.Sprintf("the precision (of the cases that get %s, the share where %s)", action, outcome)
	case bound.Recall:
		return fmt.Sprintf("the recall (of the cases where %s, the share that get %s)", outcome, action)
	case bound.RateGap:
		return fmt.Sprintf("the largest gap between groups of %s in the share that get %s", c.Column, action)
	}
	return "the share of cases that get " + action
}

// Words states a constraint.
func (s Spec) Words(c Constraint) string {
	side := "least"
	if c.AtMost() {
		side = "most"
	}
	return fmt.Sprintf("%s is at %s %.4g%%", s.Subject(c), side, 100*c.Limit)
}

// CheckConstraints returns what is wrong with them, whatever the data.
func (s Spec) CheckConstraints() error {
	var p setting.Mistakes
	for _, c := range s.Constraints {
		possible := c.Action == 0 || c.Of == bound.ActionRate && c.Action > 0 && c.Action < len(s.Names())
		if c.Others {
			possible = c.Action == Control && s.HasArms()
		}
		if c.Method() == "" || !possible {
			return fmt.Errorf("there is no constraint on %.40q of action %d", c.Of, c.Action)
		}
		p.Check(c.Of == bound.RateGap || c.Column == "" && c.Groups == nil, "only a gap has groups")
		call := s.Call(c)
		if c.Of == bound.ActionRate {
			p.Check(c.Limit > 0 && c.Limit <= 1,
				"%s: want the largest share of cases to get that action, above 0 and at most 1, such as 0.1 for 10%%", call)
			p.Check(s.Cautious != s.Names()[c.Action], "Cautious(%q): under a Budget the rule cannot keep to that action: "+
				"make it cautious about leaving %q", s.Cautious, s.Names()[s.fallback()])
			continue
		}
		p.Check(c.Limit > 0 && c.Limit < 1, "%s: want a share between 0 and 1, such as 0.1 for 10%% or 0.9 for 90%%; "+
			"no sample can show 0 or 1 itself", call)
		if c.Of == bound.RateGap {
			p.Check(c.Column != "" && !setting.Among(s.Afterwards(), c.Column),
				"%s: want a column of groups that is known when a case is decided", call)
		} else {
			p.Check(!s.IsTrial(), "%s: in a trial nobody sees which action was right: use a Budget or a MaxGap", call)
		}
	}
	_, limited := s.budgetOn(s.fallback())
	p.Check(!limited, "Budget: every action has one, and each case must get an action: leave one of them free")
	return p.Err()
}

// Learnt returns the spec with what its constraints take from the rows that a rule learns from.
func (r Rewards) Learnt(rows []int) Spec {
	s := r.Spec
	s.Constraints = slices.Clone(s.Constraints)
	for k, c := range s.Constraints {
		if c.Of == bound.Precision {
			s.Constraints[k].Slack = arith.Mean(arith.Indicators(sampling.Pick(r.First, rows)), r.Design.Rows(rows).Weights) >= c.Limit
		}
	}
	return s
}
