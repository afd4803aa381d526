package certify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

var (
	// shares lists the quantities that a constraint may limit.
	shares     = []string{bound.ActionRate, bound.Precision, bound.Recall, bound.RateGap}
	quantities = append([]string{bound.GibbsRegret, bound.GibbsPayoff, bound.GibbsGain, bound.VoteRegret, bound.VoteGain}, shares...)
)

// Question asks a guarantee for certificates of one quantity.
type Question struct {
	Of         string
	By         []string
	Confidence setting.Optional[float64]
	MaxPayoff  setting.Optional[float64]
}

// Answer holds the methods that serve a question, the headline's first.
type Answer struct {
	Question
	guarantee *Guarantee
	methods   []method
}

// Ask checks a question, but for the names of its methods. The rule's record words a refusal.
func (g *Guarantee) Ask(q Question, r *rule.Record) (Answer, error) {
	a := Answer{Question: q, guarantee: g}
	var p setting.Mistakes
	p.Check(slices.Contains(quantities, q.Of), "Bound(%q): there is no such quantity; %s", q.Of, setting.Hint(q.Of, quantities))
	p.Add(setting.Confidence(a.level()))
	p.Check(setting.FinitePositive(q.MaxPayoff.Or(1)), "MaxPayoff(%g): want a finite, positive amount", q.MaxPayoff.Value)
	if p != nil {
		return a, p.Err()
	}
	if k := slices.IndexFunc(g.Claims, func(c Claim) bool { return c.Of == q.Of }); k >= 0 {
		a.methods = g.methods(g.Claims[k])
	}
	more, err := g.posteriorMethods(q)
	if err != nil {
		return a, err
	}
	a.methods = slices.Concat(a.methods, g.ownMethods(q.Of), more)
	if len(a.methods) == 0 {
		return a, fmt.Errorf("Bound(%q): %s", q.Of, g.whyNot(q.Of, r))
	}
	return a, nil
}

// whyNot says why no method serves a quantity.
func (g *Guarantee) whyNot(of string, r *rule.Record) string {
	switch {
	case slices.Contains(shares, of):
		return fmt.Sprintf("that is certified under a %s, with a Holdout", payoff.Constraint{Of: of}.Method())
	case !r.Payoffs.HasRegret() && of != bound.VoteGain && of != bound.GibbsGain:
		return "of a Treatment only the gain is certified, since nobody sees which action was right"
	case of == bound.VoteGain || of == bound.VoteRegret:
		return "that takes rows which the rule has not seen: fit with a Holdout, or use Certify on new rows"
	case g.Unproved != "":
		return fmt.Sprintf("no theorem certifies the fitted rows under %s: ask about %q, with a Holdout",
			g.Unproved, bound.VoteGain)
	}
	return fmt.Sprintf("no method for that applies to a %s fit: use the Gibbs learner, or ask about %q with a Holdout",
		r.Provenance.Learner, bound.VoteRegret)
}

func (g *Guarantee) posteriorMethods(q Question) ([]method, error) {
	switch {
	case g.Posterior == nil:
		return nil, nil
	case q.Of == bound.GibbsGain:
		return []method{g.posteriorGain()}, nil
	case !g.Posterior.Spec.HasRegret():
		return nil, nil
	}
	switch s := g.summary(); q.Of {
	case bound.GibbsRegret:
		return s.methods(s.regretMethod), nil
	case bound.VoteRegret:
		return s.methods(s.voteMethod), nil
	case bound.GibbsPayoff:
		return g.payoffMethods(s, q.MaxPayoff)
	}
	return nil, nil
}

// payoffMethods settles the range of the payoffs, with the declared U_max of
// Corollary 12 if there is one.
func (g *Guarantee) payoffMethods(s summary, declared setting.Optional[float64]) ([]method, error) {
	largest := declared.Or(s.LargestPayoff)
	if largest < s.LargestPayoff {
		return nil, fmt.Errorf("MaxPayoff(%g): a fitted row has a payoff of size %g; "+
			"declare the largest that any case could have", largest, s.LargestPayoff)
	}
	var caveats []string
	lowest, spread, known := g.Posterior.payoffRange(g.MaxRegret)
	if !known {
		lowest, spread = -largest-g.MaxRegret, largest
	}
	if !known && !declared.Set {
		caveats = []string{fmt.Sprintf("The largest possible payoff was not declared, "+
			"so the largest in these rows (%g) stands in for it. Declare it with MaxPayoff.", largest)}
	}
	corollary := s.methods(func(q inequality) method { return s.payoffMethod(q, min(spread, declared.Or(spread)), caveats) })
	return append([]method{g.posteriorPayoff(lowest, caveats)}, corollary...), nil
}

func (a Answer) level() float64 { return a.Confidence.Or(a.guarantee.Confidence) }

// named picks out the methods named in By, or else the headline's. If lenient, it
// passes over a method that exists but does not apply, as long as another does.
func (a Answer) named(methods []method, lenient bool) ([]method, error) {
	if len(a.By) == 0 {
		return methods[:1], nil
	}
	known := []string{
		bound.MethodAimedBets, bound.MethodBetting, bound.MethodLogWealth, bound.MethodClopperPearson,
		bound.MethodPACBayesGain, bound.MethodKL, bound.MethodHoeffding,
	}
	for _, q := range inequalities {
		known = append(known, q.name)
	}
	var names []string
	for _, m := range methods {
		names = append(names, m.name)
	}
	var (
		picked        []int
		typos, unfits setting.Mistakes
	)
	for _, name := range namesTried(a.By) {
		is := func(other string) bool { return other != "" && strings.EqualFold(other, strings.TrimSpace(name)) }
		switch i := slices.IndexFunc(methods, func(m method) bool { return is(m.name) || is(m.printed) }); {
		case i >= 0:
			picked = append(picked, i)
		case slices.ContainsFunc(known, is):
			unfits.Add(fmt.Errorf("By(%q): that method does not apply to %q of this fit; these do: %s",
				name, a.Of, setting.List(names)))
		default:
			typos.Add(fmt.Errorf("By(%q): there is no such method; %s", name, setting.Hint(name, names)))
		}
	}
	if !lenient || picked == nil {
		typos.Add(unfits.Err())
	}
	return sampling.Pick(methods, picked), typos.Err()
}

// Err says if a method that was named does not apply.
func (a Answer) Err() error {
	_, err := a.named(a.methods, false)
	return err
}

// Certificate returns the best of the named methods, which share δ.
func (a Answer) Certificate() (bound.Certificate, error) {
	methods, err := a.named(a.methods, false)
	if err != nil {
		return bound.Certificate{}, err
	}
	return a.guarantee.best(methods, a.level(), 1-a.level())
}

// Each returns a certificate by each method, or by each that was named.
func (a Answer) Each() ([]bound.Certificate, error) {
	methods, err := a.named(a.methods, true)
	if err != nil {
		return nil, err
	}
	if len(a.By) == 0 {
		methods = a.methods
	}
	return a.guarantee.each(methods, a.level())
}

// AlongLadder returns a certificate for each rung, all of which share δ.
func (a Answer) AlongLadder() ([]bound.Certificate, error) {
	g := a.guarantee
	if a.Of != bound.GibbsRegret || g.Posterior == nil || g.Posterior.Ladder == nil {
		return nil, fmt.Errorf("Bound(%q).AlongLadder(): "+
			"want %q, of a fit with a ladder, such as a Gibbs fit that is not cautious", a.Of, bound.GibbsRegret)
	}
	ladder := g.Posterior.Ladder
	certificates := make([]bound.Certificate, len(ladder.Rungs))
	for t, rung := range ladder.Rungs {
		s := summary{Caveats: g.Posterior.Caveats, Lambda: rung.Lambda / ladder.MeanStake}
		s.Evidence = bound.Evidence{
			Risk: min(rung.Regret, g.MaxRegret), KL: rung.KL, N: len(g.Posterior.Shares),
			MaxLoss: g.MaxRegret,
		}
		methods, err := a.named(s.methods(s.regretMethod), false)
		if err != nil {
			return nil, err
		}
		if certificates[t], err = g.best(methods, a.level(), (1-a.level())/float64(len(certificates))); err != nil {
			return nil, err
		}
		certificates[t].Method = nameAtRung(certificates[t].Method, rung.Lambda, len(certificates))
	}
	return certificates, nil
}

// Radius returns the three terms of n times the radius of Theorem 11(a): the
// divergence, ln(1/δ) and ln ξ(n).
func (a Answer) Radius() (nats [3]float64, err error) {
	methods, err := a.named(a.methods, false)
	if err != nil || a.Of != bound.GibbsRegret || len(methods) > 1 || methods[0].name != bound.MethodTheorem11a ||
		a.guarantee.Posterior == nil {
		return nats, cmp.Or(err, fmt.Errorf("Bound(%q).Parts(): only the margin of %s on %q is divided",
			a.Of, bound.MethodTheorem11a, bound.GibbsRegret))
	}
	xi, err := bound.Xi(len(a.guarantee.Posterior.Shares))
	return [3]float64{a.guarantee.Posterior.KL, -arith.Log(1 - a.level()), arith.Log(xi)}, err
}

// RowsNeeded returns the fewest rows with which a named method would reach the
// target, with that power.
func (a Answer) RowsNeeded(target, power float64) (bound.SampleSize, error) {
	methods, err := a.named(a.methods, false)
	if err != nil {
		return bound.SampleSize{}, err
	}
	return sampleSize(methods, target, 1-a.level(), power)
}
