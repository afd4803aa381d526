package payoff

import (
	"fmt"
	"slices"
)

// Baseline is a rule that reads nothing, against which gains are measured.
type Baseline struct {
	Name  string
	Share float64 // The chance with which it takes the first action.
}

// Baselines returns the constant rule of each action. Always acting would break a
// budget, so acting at random within it stands in.
func (s Spec) Baselines() []Baseline {
	all := []Baseline{{"always " + s.Actions[0], 1}, {"always " + s.Actions[1], 0}}
	if s.Budget > 0 {
		all[0] = Baseline{fmt.Sprintf("%s at random in %.4g%%", s.Actions[0], 100*s.Budget), s.Budget}
	}
	return all
}

// Quoted returns the indices of the baselines over the best of which the gain is quoted.
// Under a budget that is never acting, and for a cautious rule its own action.
func (s Spec) Quoted() []int {
	if s.Budget > 0 {
		return []int{1}
	}
	if stay, cautious := s.Stay(); cautious {
		return []int{stay}
	}
	return []int{0, 1}
}

// Stay returns the index of the action that a cautious rule keeps to, if it is one.
func (s Spec) Stay() (action int, cautious bool) {
	return slices.Index(s.Actions[:], s.Cautious), s.Cautious != ""
}
