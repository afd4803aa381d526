// Package certify turns what is known of a rule into certificates, and says when
// a condition of one fails.
//
// [Evidence] is plain data: how the rule fared on rows that it never saw, and on
// those that its prior never saw. A method takes it to one certificate at any
// confidence, so a fit's own certificates and those asked for later come from
// the same code.
package certify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Evidence is all that a fit's certificates rest on. It is cached as JSON, so it
// may hold no NaN or infinity.
type Evidence struct {
	Learner    string
	Spec       payoff.Spec
	Confidence float64
	Seed       uint64   // Shuffles the held-out rows.
	Caveats    []string // Those that every certificate carries.

	MaxRegret float64
	Ceiling   []string // Why MaxRegret may be false, for the certificates that need it.
	// Overruled is true if the rule takes an action that the payoffs make at least
	// as good whatever happens.
	Overruled bool
	Rationed  bool          // Whether a budget may keep it from the first action even then.
	Guard     *payoff.Guard // Nil unless the rule is cautious under these payoffs.
	// Guesses is about the gain over each constant rule, and has not seen the held-out rows.
	Guesses [2]Guess
	// Candidates is the number of rules among which those rows chose, which share δ. It
	// may be 0 for 1.
	Candidates int
	// Unproved names the settings, if any, under which the fitted rows certify nothing.
	Unproved string

	Held       *Sample    // Rows that the rule never saw, if there are any.
	GainMethod string     // For the gain on those rows, if not aimed bets.
	Posterior  *Posterior // Nil unless the rule is a vote of a posterior.
	// Own holds what the learner computed while it fitted.
	Own []bound.Certificate
}

// Sample is how a rule fared on some rows.
type Sample struct {
	Name          string       // Which rows they are, in words.
	Shares        store.Floats // The weight on the first action.
	First, Second store.Floats // What each action earned.
	Design        sampling.Design
}

// NewSample returns the sample of the given rows of a book, with their shares.
func NewSample(name string, book payoff.Book, rows []int, shares []float64) *Sample {
	s := &Sample{Name: book.Design.Describe(name), Design: book.Design.Rows(rows), Shares: shares, First: make([]float64, len(rows)), Second: make([]float64, len(rows))}
	for j, i := range rows {
		s.First[j], s.Second[j] = book.Earned(i)
	}
	return s
}

// votes returns 1 for each share whose majority takes the first action, and else 0.
func votes(shares []float64) []float64 {
	acts := make([]float64, len(shares))
	for j, share := range shares {
		if share > 0.5 {
			acts[j] = 1
		}
	}
	return acts
}

// gains returns what the vote earns on each row over a rival that takes the first
// action with these chances.
func (s *Sample) gains(rival []float64) []float64 {
	gains := votes(s.Shares)
	for j, act := range gains {
		gains[j] = (act - rival[j]) * (s.First[j] - s.Second[j])
	}
	return gains
}

// regrets returns the vote's regret on each row.
func (s *Sample) regrets() []float64 {
	regrets := votes(s.Shares)
	for j, act := range regrets {
		regrets[j] = max((1-2*act)*(s.First[j]-s.Second[j]), 0)
	}
	return regrets
}

// A method is one way to certify one quantity. Its certificates lack the
// confidence, and the caveats that all share.
type method struct {
	name       string // What By calls it.
	printed    string // What its certificate calls it, if that differs.
	free       bool   // Whether it does without MaxRegret.
	certify    func(delta float64) (bound.Certificate, error)
	rowsNeeded func(target, delta float64) (int, error)
}

// Certificates returns those that come with a fit, each quantity's headline
// before its others. They are by methods that were fixed before the data.
func (e *Evidence) Certificates() ([]bound.Certificate, error) {
	var methods []method
	if e.Held != nil {
		over := [2]method{e.heldGain(e.constant(0), e.gainMethod()), e.heldGain(e.constant(1), e.gainMethod())}
		methods = append(methods, e.headline(over))
		if e.Spec.Budget > 0 {
			methods = append(methods, e.heldRate())
		}
		if regret := e.heldRegretMethods(); regret != nil {
			methods = append(methods, regret[0])
		}
		for a, m := range over {
			if baseline, fixed := e.Spec.Baseline(); !fixed || a != baseline {
				methods = append(methods, m)
			}
		}
	}
	methods = append(methods, e.ownMethods("")...)
	if e.Posterior != nil && e.Own == nil && !e.Spec.IsTrial() {
		g := e.summary()
		methods = append(methods, g.regretMethod(inequalities[0]), g.voteMethod(inequalities[0]))
		if lowest, _, known := payoffRange(e.Spec, e.MaxRegret); known {
			methods = append(methods, e.posteriorPayoff(lowest, nil))
		}
	}
	if e.Posterior != nil {
		methods = append(methods, e.posteriorGain())
	}
	return e.each(methods, e.Confidence)
}

// each returns every method's certificate, by itself.
func (e *Evidence) each(methods []method, confidence float64) (certificates []bound.Certificate, err error) {
	for _, m := range methods {
		c, err := e.best([]method{m}, confidence, 1-confidence)
		if err != nil {
			return nil, err
		}
		certificates = append(certificates, c)
	}
	return certificates, nil
}

// ownMethods returns a method for each certificate of a quantity, or of any,
// that the learner computed. Those exist only at the confidence of the fit.
func (e *Evidence) ownMethods(of string) []method {
	var methods []method
	for _, c := range e.Own {
		if of != "" && c.Of != of {
			continue
		}
		methods = append(methods, method{
			name: c.Method,
			certify: func(delta float64) (bound.Certificate, error) {
				if delta != 1-e.Confidence {
					return c, fmt.Errorf("By(%q): that method is computed while fitting, so it comes alone and at the fit's confidence; for another, fit again with Confidence", c.Method)
				}
				return Clone([]bound.Certificate{c})[0], nil
			},
			rowsNeeded: func(target, _ float64) (int, error) {
				return 0, fmt.Errorf("RowsNeeded(%g): there is no forecast for %q; choose another method with By, or fit with a Holdout", target, c.Method)
			},
		})
	}
	return methods
}

// best joins the methods' certificates into one that fails with probability δ.
func (e *Evidence) best(methods []method, confidence, delta float64) (bound.Certificate, error) {
	all := make([]bound.Certificate, len(methods))
	var names []string
	for i, m := range methods {
		var err error
		if all[i], err = m.certify(delta / float64(len(methods)*max(e.Candidates, 1))); err != nil {
			return bound.Certificate{}, err
		}
		names = append(names, m.name)
	}
	best := slices.MinFunc(all, looser)
	best.Confidence = confidence
	for _, c := range all {
		if c.Lower != nil && (best.Lower == nil || *c.Lower > *best.Lower) {
			best.Lower = c.Lower
		}
		// A method that lost could have won, so its conditions count too.
		best.Caveats = slices.Concat(best.Caveats, c.Caveats)
	}
	if slices.ContainsFunc(methods, func(m method) bool { return !m.free }) {
		best.Caveats = slices.Concat(e.Ceiling, best.Caveats)
	}
	best.Caveats = Distinct(slices.Concat(e.Caveats, best.Caveats))
	if len(methods) > 1 {
		best.Method += bestOf + strings.Join(names, ", ")
	}
	return best, nil
}

// looser orders certificates of one quantity from the tightest.
func looser(a, b bound.Certificate) int {
	if a.Upper != nil && b.Upper != nil {
		return cmp.Compare(*a.Upper, *b.Upper)
	}
	return cmp.Compare(*b.Lower, *a.Lower)
}

// Distinct drops repeats, and keeps the order.
func Distinct(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// Clone returns certificates that share nothing with the given ones.
func Clone(certificates []bound.Certificate) []bound.Certificate {
	certificates = slices.Clone(certificates)
	for i := range certificates {
		c := &certificates[i]
		c.Lower, c.Upper, c.Caveats = clonePointer(c.Lower), clonePointer(c.Upper), slices.Clone(c.Caveats)
	}
	return certificates
}

func clonePointer(p *float64) *float64 {
	if p == nil {
		return nil
	}
	return new(*p)
}
