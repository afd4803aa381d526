package pbnb

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/model"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/split"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Rule is a fitted decision rule. Its file holds none of the rows it was fitted
// on. It never changes, and is safe for concurrent use.
type Rule struct {
	record  record
	voter   learn.Voter
	columns []string // What Columns returns, if it has been worked out.
	// history points to the table that was given to Fit, so that Certify can
	// notice its rows. It is never saved.
	history    []certify.History
	unitColumn string // That of its holdout's groups or times.
}

// Decision is what a rule does with one row.
type Decision struct {
	Sign   int    // 1 for the first action, −1 for the second.
	Action string // The action's name.
	// VoteShare is the weight of the voters that favour the first action. It
	// says how far they agree. It is not the probability of an outcome, nor a
	// score by which to rank cases: for those, see [Rule.Forecast].
	VoteShare float64
}

// Provenance records how a rule was made.
type Provenance struct {
	Learner     string    `json:"learner"`
	Settings    []Setting `json:"settings"`
	Seed        uint64    `json:"seed"`
	Fingerprint string    `json:"fingerprint"` // Of the table that was given to Fit.
	Version     string    `json:"version"`     // Of pbnb.
	// Arithmetic names the roundings with which pbnb made the rule. With the rest, it
	// fixes every bit of a built-in learner's rule, on amd64 and arm64 alike. It is
	// empty for a rule from before the roundings were fixed.
	Arithmetic string `json:"arithmetic,omitempty"`
}

// Unfamiliar counts the rows of one column for which a rule has to fall back on
// a default.
type Unfamiliar struct {
	Column string
	// Missing rows take the median of a column of numbers. In a category they
	// are a level of their own if the fit saw some, and else the commonest.
	Missing int
	// Unseen rows hold a level that the fit saw seldom or never. They are
	// treated as the commonest level.
	Unseen int
}

var errNoRule = errors.New("there is no rule here: get one from a learner's Fit or from Load, and check the error")

func newRule(r record) *Rule {
	return &Rule{record: r, columns: r.columns(), voter: model.Prepared{Encoder: &r.Encoder, Voter: sync.OnceValue(r.Form.Voter)}}
}

// stored returns the rule's record, which is empty for a nil or zero Rule.
func (r *Rule) stored() *record {
	if r == nil {
		return &record{}
	}
	return &r.record
}

// Decide returns the majority vote for each row, in order. The table needs the
// columns that [Rule.Columns] lists, or the raw ones from which [Rule.Recipe] makes
// them, in any order, and no outcome. [Rule.Doubts] says what looks amiss in it.
//
// A tie goes to the second action. Where the payoffs make one action at least as
// good whatever happens, a rule that is not blind takes it. A cautious rule keeps
// to its action wherever leaving it could lose too much. Under a budget, the first
// action goes to the rows whose expected gain exceeds a fixed threshold.
func (r *Rule) Decide(t *table.Table) ([]Decision, error) {
	return r.decide(t, majority)
}

// Draw returns the randomised (Gibbs) decision for each row: that of one voter,
// drawn by weight afresh for every row. This is the rule whose regret the
// PAC-Bayesian certificates bound. One seed gives the same draws for the same
// table, so use a new seed for each new batch of rows.
func (r *Rule) Draw(t *table.Table, seed uint64) ([]Decision, error) {
	rng := split.Stream(seed, "draw")
	return r.decide(t, func(share float64) bool { return rng.Float64() < share })
}

func majority(share float64) bool { return share > 0.5 }

func (r *Rule) decide(t *table.Table, acts func(share float64) bool) ([]Decision, error) {
	shares, err := r.shares(context.Background(), t)
	if err != nil {
		return nil, err
	}
	actions := r.record.Payoffs.Actions
	decisions := make([]Decision, len(shares))
	for i, share := range shares {
		decisions[i] = Decision{Sign: -1, Action: actions[1], VoteShare: share}
		if acts(share) {
			decisions[i].Sign, decisions[i].Action = 1, actions[0]
		}
	}
	return decisions, nil
}

// shares returns the vote share of every row.
func (r *Rule) shares(ctx context.Context, t *table.Table) ([]float64, error) {
	if r == nil || r.voter == nil {
		return nil, errNoRule
	}
	t, err := r.prepare(t)
	if err != nil {
		return nil, err
	}
	var payoffs []payoff.Row
	if !r.record.Blind {
		if payoffs, err = r.record.Payoffs.Evaluate(t); err != nil {
			_, unbound := r.record.Encoder.Bind(t) // A missing predictor is reported before a missing payoff.
			return nil, cmp.Or(unbound, err)
		}
	}
	return r.vote(ctx, problem.NewBallot(t, t.Len(), r.record.Guard.Apply(payoffs)))
}

// bind returns the table as the rule's recipe makes it, and its predictors.
func (r *Rule) bind(t *table.Table) (*table.Table, *encode.Rows, error) {
	if r == nil || r.voter == nil {
		return nil, nil, errNoRule
	}
	t, err := r.prepare(t)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := r.record.Encoder.Bind(t)
	return t, encoded, err
}

// fingerprints digests what the rule reads in each set of rows, and their outcomes.
func (r *Rule) fingerprints(t *table.Table, sets ...[]int) []string {
	if read, err := r.record.Encoder.Read(t); err == nil {
		t, _ = t.With(read.Columns()...) // With the declared codes missing. They are its own columns.
	}
	return certify.Fingerprints(t, append(r.Columns(), r.record.Payoffs.Column), sets...)
}

// Unfamiliar lists the predictors in which the table has missing values or
// unseen levels. Decide handles both; this says how often it had to.
func (r *Rule) Unfamiliar(t *table.Table) ([]Unfamiliar, error) {
	_, encoded, err := r.bind(t)
	if err != nil {
		return nil, err
	}
	var found []Unfamiliar
	for k, source := range r.record.Encoder.Sources {
		if missing, unseen := encoded.Unfamiliar(k); missing+unseen > 0 {
			found = append(found, Unfamiliar{Column: source.Name, Missing: missing, Unseen: unseen})
		}
	}
	return found, nil
}

// Columns lists every column that the rule's decisions read: its predictors
// and, unless it is blind, the columns of its payoffs.
func (r *Rule) Columns() []string {
	if r != nil && r.columns != nil {
		return slices.Clone(r.columns)
	}
	return r.stored().columns()
}

func (r *record) columns() []string {
	var names []string
	for _, source := range r.Encoder.Sources {
		names = append(names, source.Name)
	}
	if r.Blind {
		return names
	}
	inPayoffs, _ := r.Payoffs.Columns() // They were checked when the rule was made.
	for _, name := range inPayoffs {
		if !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			names = append(names, name)
		}
	}
	return names
}

// Certificates returns the guarantees that were computed with the fit, in
// payoff units per row. The first of each quantity is its headline, by a method
// that was fixed before the data were seen.
func (r *Rule) Certificates() []bound.Certificate {
	return certify.Clone(r.stored().Certificates)
}

// Headlines returns what to quote: the gain on held-out rows, and then the action
// rate under a budget, or else the PAC-Bayesian gain if that is positive. With no
// holdout it is the PAC-Bayesian gain alone, or else the learner's own first bound.
// It is empty if nothing is certified.
func (r *Rule) Headlines() []bound.Certificate {
	vote, held := r.headline(bound.VoteGain)
	posterior, ok := r.headline(bound.GibbsGain)
	rate, rationed := r.headline(bound.ActionRate)
	switch all := r.Certificates(); {
	case held && rationed:
		return []bound.Certificate{vote, rate}
	case held && ok && posterior.Lower != nil && *posterior.Lower > 0:
		return []bound.Certificate{vote, posterior}
	case held:
		return []bound.Certificate{vote}
	case ok:
		return []bound.Certificate{posterior}
	default:
		return all[:min(len(all), 1)]
	}
}

// Utility returns the payoffs that the rule was fitted for.
func (r *Rule) Utility() UtilityBuilder { return utilityOf(r.stored().Payoffs) }

// Sampling returns how the rows that it was fitted to were collected.
func (r *Rule) Sampling() table.Sampling { return r.stored().Sampling }

// Provenance returns how the rule was made.
func (r *Rule) Provenance() Provenance {
	p := r.stored().Provenance
	p.Settings = slices.Clone(p.Settings)
	return p
}
