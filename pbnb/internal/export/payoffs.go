package export

import (
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// payoffs holds those of a case, by action and then by outcome, like a payoff.Row. Each has a name.
type payoffs [][2]expr

// stated works out the rule's payoffs. A case on which one is no number, or on which they are swapped, is undecided.
func (x *exporter) stated() payoffs {
	spec := x.rule.Payoffs
	p := make(payoffs, len(spec.Names()))
	for action, pays := range spec.Formulas() {
		for outcome, text := range pays {
			if v, ok := spec.Constant(action, outcome); ok {
				p[action][outcome] = x.literal(v)
				continue
			}
			value := x.formula(payoff.Formula{Text: text, Edition: spec.Edition}, x.named)
			p[action][outcome] = x.let(x.f("CASE WHEN abs(%[1]s) <= %[2]s THEN %[1]s END", value, float64(payoff.Largest)))
			x.unfit = append(x.unfit, x.f("%s IS NULL", p[action][outcome]))
		}
	}
	miss, falseAlarm := x.regrets(p)
	x.unfit = append(x.unfit, x.f("%s < 0 AND %s < 0", miss, falseAlarm))
	return p
}

// over returns what one action earns over another, under each outcome.
func (x *exporter) over(p payoffs, action, other int) (first, second expr) {
	return x.f("(%s - %s)", p[action][0], p[other][0]), x.f("(%s - %s)", p[action][1], p[other][1])
}

func (x *exporter) regrets(p payoffs) (miss, falseAlarm expr) {
	miss, _ = x.over(p, 0, 1)
	_, falseAlarm = x.over(p, 1, 0)
	return miss, falseAlarm
}

// barred holds where leaving for an action could lose more than the guard allows.
func (x *exporter) barred(p payoffs, action int) expr {
	g := x.rule.Policy.Guard
	first, second := x.over(p, action, g.Stay)
	return x.f("(%[1]s < %[3]s OR %[2]s < %[3]s)", first, second, -g.Floor)
}

// guarded returns the payoffs by which the rule decides. For a cautious one they are log-wealth: see rule.Guard.
func (x *exporter) guarded(p payoffs) payoffs {
	g := x.rule.Policy.Guard
	if g == nil {
		return p
	}
	guarded := make(payoffs, len(p))
	for action := range p {
		guarded[action] = [2]expr{x.literal(0), x.literal(0)}
		if action == g.Stay {
			continue
		}
		first, second := x.over(p, action, g.Stay)
		for outcome, gain := range []expr{first, second} {
			wealth := x.log1p(x.let(x.f("%s / %s", gain, g.Unit())))
			guarded[action][outcome] = x.let(x.f("CASE WHEN %s THEN %s ELSE %s * %s END", x.barred(p, action), -g.Floor, g.Unit(), wealth))
		}
	}
	return guarded
}

// overCeiling holds where an action could cost more than it may.
func (x *exporter) overCeiling(p payoffs, action int, ceilings rule.Ceilings) expr {
	var excesses []expr
	for other := range p {
		if other != action {
			first, second := x.over(p, other, action)
			excesses = append(excesses, x.f("%[1]s > %[3]s OR %[2]s > %[3]s", first, second, ceilings[action]*payoff.Rounding))
		}
	}
	return x.anyOf(excesses)
}
