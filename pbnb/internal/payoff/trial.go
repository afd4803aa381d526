package payoff

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Control is the action, and the arm, of a trial's untreated rows.
const Control = 1

// Trial states a randomised treatment, in place of four payoffs. The spec's outcome is then
// the arm that a row was drawn for. Its first action is the first treatment, its second the
// [Control], and any further ones are further treatments.
type Trial struct {
	Reward     string     `json:"reward"`
	Range      [2]float64 `json:"reward_range"`
	Propensity string     `json:"propensity"` // The chance of the first treatment.
	Cost       string     `json:"cost,omitempty"`
	// Typical is the guess at the reward of that arm and of the control, where there is no better one.
	Typical [2]float64 `json:"typical_rewards"`
	// Estimated is true if the propensities were estimated, and are not known from the draw.
	Estimated bool `json:"estimated,omitempty"`
}

// Arm is what is stated of one treatment. The control has no formulas.
type Arm struct {
	Propensity string  `json:"propensity"`
	Cost       string  `json:"cost,omitempty"`
	Typical    float64 `json:"typical_reward"`
}

// IsTrial reports whether the spec states a [Trial].
func (s Spec) IsTrial() bool { return s.Trial.Reward != "" }

// HasArms reports whether it is a trial of several treatments.
func (s Spec) HasArms() bool { return s.IsTrial() && s.Also != nil }

// Arms lists those of a trial, by action.
func (s Spec) Arms() []Arm {
	if !s.IsTrial() {
		return nil
	}
	t := s.Trial
	arms := []Arm{{t.Propensity, t.Cost, t.Typical[0]}, {Typical: t.Typical[1]}}
	for _, a := range s.Also {
		arms = append(arms, a.Arm)
	}
	return arms
}

// WithTypical returns a trial with these typical rewards, by action. An arm that has none takes the
// middle of the range.
func (s Spec) WithTypical(rewards []float64) Spec {
	if !s.IsTrial() {
		return s
	}
	all := slices.Repeat([]float64{s.Trial.middle()}, len(s.Names()))
	copy(all, rewards)
	s.Trial.Typical, s.Also = [2]float64(all), slices.Clone(s.Also)
	for k := range s.Also {
		s.Also[k].Arm.Typical = all[2+k]
	}
	return s
}

func (t Trial) middle() float64 { return float64(t.Range[0]/2) + float64(t.Range[1]/2) }

// Treatments lists the actions of a trial but the control.
func (s Spec) Treatments() (actions []int) {
	for action := range s.Arms() {
		if action != Control {
			actions = append(actions, action)
		}
	}
	return actions
}

// Labels lists the values of the outcome's column. In a trial they go by action.
func (s Spec) Labels() []string {
	if !s.IsTrial() {
		return s.Outcomes[:]
	}
	return slices.Concat(s.Outcomes[:], s.Names()[2:])
}

// ArmColumns lists those that the propensities read, and those that the costs read.
func (s Spec) ArmColumns() (propensities, costs []string) {
	for _, arm := range s.Arms() {
		propensities = setting.Union(propensities, columnsOf(arm.Propensity))
		costs = setting.Union(costs, columnsOf(arm.Cost))
	}
	return propensities, costs
}

// columnsOf lists those of a formula that is empty, or has been checked.
func columnsOf(src string) []string {
	names, _ := formula.Columns(src)
	return names
}

// Afterwards lists the columns that are unknown when the decision is made.
func (s Spec) Afterwards() []string { return append(columnsOf(s.Trial.Reward), s.Column) }

// DesignColumns names what tells how the rows were drawn, and so is no predictor by default.
func (s Spec) DesignColumns(stated table.Sampling) []string {
	names := []string{stated.Weights, stated.Clusters, stated.Time, s.DrawBy}
	for _, arm := range s.Arms() {
		names = append(names, arm.Propensity)
	}
	return names
}

// Tainted reports whether a column's sources show that it may be known only afterwards.
//
// In a trial it is enough to share one with the treatment or the reward. Elsewhere it takes all
// those of the outcome, since some may be known in time: "lead(price, 1) > price" leaves price clean.
func (s Spec) Tainted(t *table.Table, name string) bool {
	c, _ := t.Column(name) // A column that is not there has no sources.
	own := c.Sources()
	return slices.ContainsFunc(s.Afterwards(), func(later string) bool {
		other, _ := t.Column(later)
		sources, shared := other.Sources(), 0
		for _, source := range sources {
			if slices.Contains(own, source) {
				shared++
			}
		}
		return shared > 0 && (s.IsTrial() || shared == len(sources))
	})
}

// Taint says what [Spec.Tainted] finds. The sentence lacks its subject, the column.
func (s Spec) Taint() string {
	if s.IsTrial() {
		return "shares a source with the treatment or the reward"
	}
	return "is made from the outcome, or holds all that the outcome is made from"
}

// ErrNoCutoffs refuses to read a trial as payoffs that are known beforehand.
var ErrNoCutoffs = errors.New("a Treatment has no outcome to forecast, and so no cutoffs: " +
	"state decisions, and not probabilities")

// PropensityRange says what [ValidPropensity] allows.
const PropensityRange = "a chance of being treated between 0 and 1, " +
	"since a case that could have only one arm says nothing of the other"

// leastChance is that of an arm that is possible.
const leastChance = 1e-9

// ValidPropensity reports whether both a treatment and another arm were possible.
func ValidPropensity(e float64) bool { return min(e, 1-e) >= leastChance }

// constant returns the value of a formula that reads no column, such as 1/3.
func (s Spec) constant(src string) (float64, bool) {
	if v, ok := literal(src); ok {
		return v, true
	}
	f, err := s.Edition.Parse(src)
	if err != nil || len(f.Columns()) > 0 {
		return 0, false
	}
	values, err := f.Eval(1, nil)
	if err != nil {
		return 0, false
	}
	return values[0], true
}

// fixedArms returns each arm's chance and its cost, if those are the same for every case.
func (s Spec) fixedArms() (chances, costs []float64, fixed bool) {
	rest := 1.0
	for _, arm := range s.Arms() {
		chance, fixedChance := s.constant(arm.Propensity)
		cost, fixedCost := s.constant(arm.Cost)
		if !fixedChance || !fixedCost {
			return nil, nil, false
		}
		chances, costs, rest = append(chances, chance), append(costs, cost), rest-chance
	}
	chances[Control] = rest
	return chances, costs, true
}

// TrialLoss limits how far one action's score can lie below another's, on any case. It is
// infinite if the chances or the costs vary.
func (s Spec) TrialLoss(action, other int) float64 {
	chances, costs, fixed := s.fixedArms()
	if !fixed {
		return math.Inf(1)
	}
	return s.Trial.loss(chances, costs, action, other)
}

// loss is that limit on a case with these chances and costs. The gap between two scores is linear in
// the reward and the guesses, so it is widest where they lie at the ends of their range.
func (t Trial) loss(chances, costs []float64, action, other int) float64 {
	return (t.Range[1]-t.Range[0])/min(chances[action], chances[other]) + (costs[action] - costs[other])
}

// TrialWords states a trial, a line for each thing.
func (s Spec) TrialWords() (lines []string) {
	t, arms, names := s.Trial, s.Arms(), s.Names()
	for _, action := range s.Treatments() {
		lines = append(lines, fmt.Sprintf("in the trial, %s is %s with probability %s", s.Column, s.Labels()[action], arms[action].Propensity))
	}
	if s.Controls != nil {
		lines = append(lines, fmt.Sprintf("to %s is to do as was done where %s is any of %s",
			names[Control], s.Column, strings.Join(s.ControlLabels(), ", ")))
	}
	if t.Estimated {
		lines = append(lines, "the probabilities are estimates")
	}
	lines = append(lines, fmt.Sprintf("the reward is %s, from %g to %g by assumption", t.Reward, t.Range[0], t.Range[1]))
	for _, action := range s.Treatments() {
		subject, cost := names[action], arms[action].Cost
		if s.Also == nil {
			subject = "to " + subject
		}
		if cost == "" {
			cost = "0"
		}
		lines = append(lines, subject+" costs "+cost)
	}
	return lines
}

// ControlLabels lists the values that the control's rows hold.
func (s Spec) ControlLabels() []string { return append([]string{s.Outcomes[Control]}, s.Controls...) }
