package pbnb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// mostActions limits the actions of a rule, each of which has a certificate of its own.
const mostActions = 10

// Also adds an action beside the two main ones, such as a referral, with what it pays under the
// first outcome and under the second. The rule then takes the action with the greatest expected
// payoff, so its learner needs probabilities (see [Rule.Forecast]).
//
//	payoff.Also("refer", "0.009 * Time * Amount - 30", "-0.15 * Amount - 30")
func (b UtilityBuilder) Also(action string, ifFirst, ifSecond any) UtilityBuilder {
	call := fmt.Sprintf("Also(%q, %v, %v)", action, ifFirst, ifSecond)
	pays := [2]string{b.formula(call, ifFirst), b.formula(call, ifSecond)}
	return b.withAction(payoff.Action{Name: strings.TrimSpace(action), Pays: pays})
}

// withAction adds a further action, in place of any of that name.
func (b UtilityBuilder) withAction(added payoff.Action) UtilityBuilder {
	b.also = slices.Clone(b.also)
	if k := slices.IndexFunc(b.also, func(a payoff.Action) bool { return payoff.SameLabel(a.Name, added.Name) }); k >= 0 {
		b.also[k] = added
	} else {
		b.also = append(b.also, added)
	}
	return b
}

// Ties names the action that is taken where the best ones pay the same whatever happens, as for an
// account with no balance, or where the vote is split evenly. The default is the second.
func (b UtilityBuilder) Ties(action string) UtilityBuilder {
	b.ties = setting.Some(action)
	return b
}

// Against states the incumbent: the rule that is in use today. The gain to quote is then the gain
// over it. It is a condition for the first action, such as "Arrears == 0", or the name of a column
// of decisions, as for [DecisionsIn]. Such a column is no predictor, unless it is named as one.
//
// Like any baseline, it must not have been chosen by looking at the rows that certify.
// An empty one stands for none.
func (b UtilityBuilder) Against(incumbent string) UtilityBuilder {
	b.incumbent, b.edition = strings.TrimSpace(incumbent), formula.Stated
	return b
}

// checkActions returns what is wrong with the names of a spec's actions.
func checkActions(s payoff.Spec) error {
	var p setting.Mistakes
	call := "Also"
	if s.IsTrial() {
		call = "Treatment"
		p.Check(!payoff.SameLabel(s.Actions[0], s.Actions[1]) && s.Actions[0] != Undecided,
			"Treatment(…, %q, …): that name is taken, so give the first treatment and the control others with Actions", s.Outcomes[0])
	}
	for _, a := range s.Also {
		p.Check(a.Name != "" && payoff.LabelIndex([]string{s.Actions[0], s.Actions[1], Undecided}, a.Name) < 0,
			"%s(%q, …): want a name other than %q, %q and %q", call, a.Name, s.Actions[0], s.Actions[1], Undecided)
	}
	p.Check(len(s.Names()) <= mostActions, "%s: there are %d actions, and the limit is %d", call, len(s.Names()), mostActions)
	return p.Err()
}

// actionNamed returns the spec's own spelling of the action that a call names, if it was made.
func actionNamed(s payoff.Spec, call, what string, stated setting.Optional[string]) (string, error) {
	if !stated.Set {
		return "", nil
	}
	action := payoff.LabelIndex(s.Names(), stated.Value)
	if action < 0 {
		return "", fmt.Errorf("%s(%q): want %s, one of %s", call, stated.Value, what, setting.List(s.Names()))
	}
	return s.Names()[action], nil
}

// incumbentWords states a spec's incumbent.
func incumbentWords(s payoff.Spec) string {
	if column := s.IncumbentColumn(); column != "" {
		return "the incumbent's decisions are in column " + column
	}
	return fmt.Sprintf("the incumbent takes %s where %s", s.Actions[0], s.Incumbent)
}
