// Package occam chooses one rule from a finite or countable class, and bounds
// its loss although the same rows chose it.
//
// Before seeing the data, give each rule h a weight π(h), with Σπ(h) ≤ 1. Bound
// each rule's loss at confidence 1−π(h)·δ, and by the union bound all those
// bounds hold together with probability 1−δ. With Hoeffding's inequality,
//
//	L(h) ≤ L̂(h) + √( (ln(1/π(h)) + ln(1/δ)) / (2n) ).
//
// ln(1/π(h)) is the rule's complexity: the length, in nats, of its description.
// Occam's razor takes the rule of least bound, so that a longer description
// must earn its place with a lower loss. A poor π makes the bound loose, but
// never false.
//
// [Razor] selects among the user's candidates, and [Tree] among decision trees
// of every depth. Both follow Seldin's slides "Recursive PAC-Bayes".
package occam

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A Method turns a rule's loss and complexity into a bound. It must be
// chosen before the data are seen.
type Method string

// The inequalities, with ε = (complexity + ln(1/δ))/n and losses in [0, 1].
const (
	KL        Method = "kl"        // kl⁺(L̂, ε), never above the other two.
	Hoeffding Method = "Hoeffding" // L̂ + √(ε/2).
	FastRate  Method = "fast rate" // L̂ + √(2L̂ε) + 2ε.
)

var inequalities = map[Method]func(bound.Evidence, float64) (float64, error){
	KL: bound.OccamKL, Hoeffding: bound.OccamHoeffding, FastRate: bound.OccamFastRate,
}

// A Candidate is a rule with its record on the rows.
type Candidate struct {
	Name string
	Loss float64 // Its mean loss.
	// Complexity is ln(1/π(h)), fixed before the data are seen. It is ln M for
	// each of M rules that are equally favoured.
	Complexity float64
}

// A Selection is the outcome of Occam's razor.
type Selection struct {
	// Name tells selections apart in a figure. A tree's names its depth prior.
	Name       string
	Candidates []Candidate // Those examined, in order.
	// Counts names what the candidates count from 0, such as "depth", if they do.
	Counts string `json:",omitempty"`
	// Bounds holds each one's bound. They hold all together, and are not
	// clipped at the largest loss as the certificate is.
	Bounds []float64
	Best   int // The index of the least bound, the first on a tie.
	// ByLoss is true if Best is that of the least loss instead, as under [TreeBuilder.MaxLeaves].
	ByLoss      bool `json:",omitempty"`
	Certificate bound.Certificate
}

// Certificates returns the certificate of the chosen rule.
func (s *Selection) Certificates() []bound.Certificate {
	if s == nil || s.Certificate.Upper == nil {
		return nil
	}
	return []bound.Certificate{s.Certificate}
}

// A RazorBuilder describes a selection. Start from [Razor].
type RazorBuilder struct {
	inequality          Method
	maxLoss, confidence float64
}

// Razor describes selection by the [KL] bound at 95% confidence, for losses
// between 0 and 1.
func Razor() RazorBuilder { return RazorBuilder{KL, 1, 0.95} }

// Bound sets the form of the bound. The default is [KL].
func (b RazorBuilder) Bound(m Method) RazorBuilder {
	b.inequality = m
	return b
}

// MaxLoss sets the most that any rule could lose on any row, which must be
// known before the data are seen. The default is 1.
func (b RazorBuilder) MaxLoss(most float64) RazorBuilder {
	b.maxLoss = most
	return b
}

// Confidence sets 1−δ. The default is 0.95.
func (b RazorBuilder) Confidence(level float64) RazorBuilder {
	b.confidence = level
	return b
}

// Err returns every problem with the settings.
func (b RazorBuilder) Err() error {
	var m setting.Mistakes
	m.Add(setting.Confidence(b.confidence))
	m.Check(inequalities[b.inequality] != nil,
		"Bound(%q): want occam.KL, occam.Hoeffding or occam.FastRate", b.inequality)
	m.Check(setting.FinitePositive(b.maxLoss), "MaxLoss(%g): want a finite, positive number", b.maxLoss)
	return m.Err()
}

// Select returns the candidate of least bound, given their losses on the same
// rows. They need not be the whole class, but their complexities must come from
// one prior on it.
func (b RazorBuilder) Select(rows int, candidates ...Candidate) (*Selection, error) {
	return b.run(context.Background(), "Select", rows, slices.Values(candidates), false)
}

// Search is [RazorBuilder.Select] for a class with no end. The candidates must
// come in order of complexity. It stops at the first that could not win even
// with no loss, so the choice is the best of the whole sequence.
//
// That point lies at a complexity of the order of rows times the least loss. So
// a sequence should offer only the best rule of each family of equal complexity.
func (b RazorBuilder) Search(ctx context.Context, rows int, candidates iter.Seq[Candidate]) (*Selection, error) {
	return b.run(setting.Context(ctx), "Search", rows, candidates, true)
}

// mostSearched ends a search whose complexities grow too slowly to end it.
const mostSearched = 1_000_000

func (b RazorBuilder) run(
	ctx context.Context, call string, rows int, candidates iter.Seq[Candidate], ordered bool,
) (*Selection, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	if rows < 1 || candidates == nil {
		return nil, fmt.Errorf("%s: %d rows: want candidates with their losses on at least one row", call, rows)
	}
	s := selector{RazorBuilder: b, rows: rows}
	for c := range candidates {
		if err := s.add(c); err != nil {
			return nil, fmt.Errorf("%s: %w", call, err)
		}
		if !ordered {
			continue
		}
		switch last := len(s.Candidates) - 1; {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case last > 0 && c.Complexity < s.Candidates[last-1].Complexity:
			return nil, fmt.Errorf("Search: candidate %d is simpler than the one before: "+
				"order them by complexity, or use Select", last+1)
		case s.hopeless(c.Complexity):
			return s.finish()
		case last == mostSearched:
			return nil, fmt.Errorf("Search: a better rule may still follow after %d candidates: "+
				"end the sequence, or offer only the best rule of each complexity", mostSearched)
		}
	}
	return s.finish()
}

// A selector builds a selection one candidate at a time.
type selector struct {
	RazorBuilder
	Selection
	rows int
	mass float64 // Σπ(h) so far.
}

func (s *selector) bound(loss, complexity float64) (float64, error) {
	e := bound.Evidence{Risk: loss, KL: complexity, N: s.rows, MaxLoss: s.maxLoss}
	return inequalities[s.inequality](e, 1-s.confidence)
}

func (s *selector) add(c Candidate) error {
	if c.Name == "" {
		c.Name = strconv.Itoa(len(s.Candidates) + 1)
	}
	s.mass += arith.Exp(-c.Complexity)
	switch {
	case !(c.Loss >= 0 && c.Loss <= s.maxLoss):
		return fmt.Errorf("candidate %q has the loss %g: want from 0 to %g, or a larger MaxLoss",
			c.Name, c.Loss, s.maxLoss)
	case !(c.Complexity >= 0) || math.IsInf(c.Complexity, 1):
		return fmt.Errorf("candidate %q has the complexity %g: want ln(1/prior), which is finite and not negative",
			c.Name, c.Complexity)
	case s.mass > 1+1e-9:
		return fmt.Errorf("the prior weights exp(−Complexity) sum to %.6g by candidate %q: "+
			"want at most 1, as when each of M rules has the complexity ln M", s.mass, c.Name)
	}
	upper, err := s.bound(c.Loss, c.Complexity)
	s.Candidates = append(s.Candidates, c)
	s.Bounds = append(s.Bounds, upper)
	if upper < s.Bounds[s.Best] {
		s.Best = len(s.Bounds) - 1
	}
	return err
}

// hopeless reports whether no rule of that complexity, or more, can win.
func (s *selector) hopeless(complexity float64) bool {
	least, err := s.bound(0, complexity)
	return err != nil || least >= s.Bounds[s.Best]
}

func (s *selector) finish() (*Selection, error) {
	if len(s.Candidates) == 0 {
		return nil, errors.New("no candidates to select from: give at least one")
	}
	s.Certificate = bound.Certificate{
		Of: bound.VoteRegret, Method: "Occam's razor, " + string(s.inequality), Rows: s.rows, Confidence: s.confidence,
		Estimate: s.Candidates[s.Best].Loss, Upper: new(min(s.Bounds[s.Best], s.maxLoss)),
	}
	return &s.Selection, nil
}
