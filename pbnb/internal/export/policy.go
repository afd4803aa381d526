package export

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// A choice is what a policy makes of a case, were there no ceilings.
type choice struct {
	action expr   // Its place. It is NULL if it would be drawn by a key that is missing.
	open   []expr // For each action, whether it has a chance.
}

// action gives the place of a case's action, or −1 if it is undecided.
func (x *exporter) action() expr {
	e, policy := x.encoding(), x.rule.Policy
	var stated payoffs
	if !policy.Blind {
		stated = x.stated()
	}
	var c choice
	if policy.Polls(x.rule.Score, len(x.rule.Payoffs.Names())) {
		c = x.sure(e.poll(x.guarded(stated)))
	} else {
		c = x.choose(e.worth(stated))
	}
	undecided := x.unfit
	if x.unreadable != nil {
		undecided = append(undecided, x.let(x.anyOf(x.unreadable)))
	}
	for action := range policy.Ceilings {
		undecided = append(undecided, x.f("%s AND %s", c.open[action], x.overCeiling(stated, action, policy.Ceilings)))
	}
	if undecided == nil {
		return x.f("COALESCE(%s, -1)", c.action)
	}
	return x.f("CASE WHEN %s THEN -1 ELSE COALESCE(%s, -1) END", x.anyOf(undecided), c.action)
}

func (x *exporter) sure(action expr) choice {
	c := choice{action: x.let(action)}
	for place := range x.rule.Payoffs.Names() {
		c.open = append(c.open, x.f("%s = %s", c.action, place))
	}
	return c
}

// poll gives the one of two actions that most voters favour, unless the payoffs leave no choice. They are nil for a blind rule.
func (e *encoding) poll(p payoffs) expr {
	tieActs := e.rule.Policy.TieAction() == 0
	cutoff := e.literal(0.5)
	var settled []when
	if p != nil {
		miss, falseAlarm := e.regrets(p)
		asked := e.f("%s > 0 AND %s > 0", miss, falseAlarm)
		ratio := e.clamped(e.f("%[2]s / (%[1]s + %[2]s)", miss, falseAlarm), payoff.Edge, 1-payoff.Edge)
		cutoff = e.let(e.cases([]when{{asked, ratio}}, cutoff))
		dominant := e.f("%s > 0 OR %s < 0", miss, falseAlarm)
		if tieActs {
			dominant = e.f("%s OR %s = 0 AND %s = 0", dominant, miss, falseAlarm)
		}
		settled = []when{{e.f("NOT (%s)", asked), e.f("CASE WHEN %s THEN 0 ELSE 1 END", dominant)}}
	}
	carried := "%s > 0.5"
	if tieActs {
		carried = "%s >= 0.5"
	}
	return e.cases(append(settled, when{e.f(carried, e.let(e.share(cutoff))), e.f("0")}), e.f("1"))
}

// foreseen returns the payoffs by which to choose, and the chance of the first outcome, like rule.Score.Foresee.
func (e *encoding) foreseen(stated payoffs) (payoffs, expr) {
	zero, effects := e.literal(0), e.rule.Form.Effects
	switch {
	case len(effects) > 0:
		var p payoffs
		for k := range effects {
			gain := e.mean(&effects[k].Gain)
			p = append(p, [2]expr{gain, gain})
		}
		return slices.Insert(p, payoff.Control, [2]expr{zero, zero}), e.literal(0.5)
	case stated == nil: // A blind rule's score has weighed the stakes already.
		return payoffs{{e.literal(1), e.literal(-1)}, {zero, zero}}, e.chance()
	}
	return e.guarded(stated), e.chance()
}

// worth returns what each action is expected to earn over the second, less its prices.
func (e *encoding) worth(stated payoffs) []expr {
	policy := e.rule.Policy
	p, chance := e.foreseen(stated)
	worth := make([]expr, len(p))
	for action := range p {
		first, second := e.over(p, action, 1)
		worth[action] = e.f("%[1]s * %[2]s + (1 - %[1]s) * %[3]s", chance, first, second)
		if policy.Guard != nil {
			worth[action] = e.cases([]when{{e.barred(stated, action), e.literal(-infinity)}}, worth[action])
		}
	}
	groups := each(e.rule.Payoffs.Constraints, func(c payoff.Constraint) expr {
		if c.Column == "" {
			return null
		}
		return e.let(e.placeAmong(e.named(c.Column), c.Groups, anyCase))
	})
	for _, price := range policy.Prices {
		charge := e.f("(%s + %s * %s)", price.Amounts[1], chance, price.Amounts[0]-price.Amounts[1])
		if e.rule.Payoffs.Constraints[price.Constraint].Column != "" {
			charge = e.f("CASE WHEN %s = %s THEN %s ELSE %s END", groups[price.Constraint], price.Group, charge, 0.0)
		}
		worth[price.Action] = e.f("%s - %s", worth[price.Action], charge)
	}
	return each(worth, e.let)
}

// choose takes the action that is worth most, or shares a case among those within the band of it, like rule.Policy.Choose.
func (x *exporter) choose(worth []expr) choice {
	tie, band := x.rule.Policy.TieAction(), x.rule.Policy.Band
	worth[tie] = x.let(x.f("%s + %s", worth[tie], band))
	top := x.let(x.f(x.greatest+"(%s)", join(worth, ", ")))
	best := []when{{worth[tie], x.f("%s", tie)}}
	for action, w := range worth {
		best = append(best, when{w, x.f("%s", action)})
	}
	c := x.sure(x.match(top, best, null))
	if band == 0 {
		return c
	}
	return x.settle(x.divided(each(worth, func(w expr) expr { return x.let(x.f("%s - %s", w, top)) }), c, band))
}

// divided returns each action's chance, given by how much it falls short of the best.
func (x *exporter) divided(worth []expr, best choice, band float64) []expr {
	above := func(level expr, value func(w expr) any) expr {
		return x.sum(each(worth, func(w expr) expr {
			return x.f("CASE WHEN %s > %s THEN %s ELSE %s END", w, level, value(w), 0.0)
		}))
	}
	itself, one := func(w expr) any { return w }, func(expr) any { return 1.0 }
	level := x.literal(-band)
	near := x.let(above(level, one))
	for range worth { // Each pass drops the actions below the level, which raises it.
		level = x.let(x.f("(%s - %s) / NULLIF(%s, 0)", above(level, itself), band, above(level, one)))
	}
	chances := make([]expr, len(worth))
	for action, w := range worth {
		shared := x.smaller(x.f("%s / %s", x.larger(x.f("%s - %s", w, level), 0.0), band), 1.0)
		chances[action] = x.let(x.cases([]when{{x.f("%s < 2", near), x.indicator(best.open[action])}}, shared))
	}
	return chances
}

// settle gives a case one action by its chances, like rule.Votes.Taken.
func (x *exporter) settle(chances []expr) choice {
	greatest := x.let(x.f(x.greatest+"(%s)", join(chances, ", ")))
	var (
		c         choice
		likeliest []when
	)
	for action, chance := range chances {
		c.open = append(c.open, x.f("%s > 0", chance))
		likeliest = append(likeliest, when{chance, x.f("%s", action)})
	}
	usual, mixed := x.let(x.match(greatest, likeliest, null)), x.f("%[1]s > 0 AND %[1]s < 1", greatest)
	drawn := x.inTurn
	if x.rule.Payoffs.DrawBy != "" {
		drawn = x.byKey
	}
	c.action = x.cases([]when{{mixed, drawn(chances, mixed, usual)}}, usual)
	return c
}

// byKey draws by a hash of the seed and the case's key.
func (x *exporter) byKey(chances []expr, mixed, usual expr) expr {
	keys := x.named(x.rule.Payoffs.DrawBy)
	if keys.Dates {
		x.fail("the DrawBy column %q holds dates, which an engine may spell in another way than pbnb: draw by an ID, and fit again", keys.Name)
	}
	key := keys.text
	hash := x.f(x.hash(), x.f("(%s || %s)", rule.KeyPrefix(x.rule.Provenance.Seed), key))
	uniform := x.let(x.f("CASE WHEN %s AND %s IS NOT NULL THEN %s / %s END", mixed, key, hash, float64(1<<32)))
	branches := []when{{x.f("%s IS NULL", uniform), null}}
	for action := range chances {
		branches = append(branches, when{x.f("%s < %s", uniform, x.sum(chances[:action+1])), x.f("%s", action)})
	}
	return x.cases(branches, usual)
}

// inTurn lets the cases that have the same chances take turns.
func (x *exporter) inTurn(chances []expr, _, usual expr) expr {
	turn := x.let(x.f("row_number() OVER (PARTITION BY %s ORDER BY %s)", join(chances, ", "), x.rowNumber()))
	var branches []when
	for action, chance := range chances {
		share := x.let(x.f("%s / NULLIF(%s, 0)", chance, x.sum(chances[action:])))
		had := x.let(x.f("floor(%s * %s + %s)", turn, share, 0.5))
		branches = append(branches, when{x.f("%s > floor((%s - 1) * %s + %s)", had, turn, share, 0.5), x.f("%s", action)})
		turn = x.let(x.f("%s - %s", turn, had))
	}
	return x.cases(branches, usual)
}
