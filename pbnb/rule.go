package pbnb

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Rule is a fitted decision rule. Its file holds none of the rows it was fitted
// on. It never changes, and is safe for concurrent use.
type Rule struct {
	core *rule.Rule
	// history points to the table that was given to Fit, so that Certify can notice its
	// rows. It is never saved.
	history []certify.History
}

// inner returns the rule's workings, or nil for a nil or zero Rule.
func (r *Rule) inner() *rule.Rule {
	if r == nil {
		return nil
	}
	return r.core
}

func newRule(r rule.Record) *Rule { return &Rule{core: rule.New(r)} }

// Decision is what a rule does with one row.
type Decision struct {
	Sign   int    // 1 for the first action, −1 for the second, and 0 for any other or if the case is undecided.
	Action string // The action's name, or [Undecided].
	// VoteShare is the weight of the voters that favour the first action. It
	// says how far they agree. It is not the probability of an outcome, nor a
	// score by which to rank cases: for those, see [Rule.Forecast]. Under a constraint or with
	// more than two actions there is no vote, and it is the chance of the first action.
	VoteShare float64
}

// Undecided stands for the action of a case on which more is at stake than the rule's
// [Rule.Ceilings] allow, or whose lags read a period that its table does not hold. Someone else must decide it.
const Undecided = rule.Undecided

// Unfamiliar counts the rows of one column for which a rule has to fall back on
// a default.
type Unfamiliar struct {
	Column string
	// Missing rows take the median of a column of numbers. In a category they
	// are a level of their own if the fit saw some, and else like an unseen one.
	Missing int
	// Unseen rows hold a level that the fit saw seldom or never. They are
	// treated as the commonest level, or as an average one if the rule reads the levels' effects.
	Unseen int
}

// Decide returns the majority vote for each row, in order. The table needs the
// columns that [Rule.Columns] lists, or the raw ones from which [Rule.Recipe] makes
// them, in any order, and no outcome. [Rule.Doubts] says what looks amiss in it.
//
// A tie goes to the action of [UtilityBuilder.Ties]. Where the payoffs make one action at least as
// good whatever happens, a rule that is not blind takes it. A cautious rule keeps
// to its action wherever leaving it could lose too much.
//
// Under a constraint or with more than two actions, a case gets the action with the greatest
// expected payoff, less fixed prices. For cases that tie under those, see [UtilityBuilder.DrawBy].
//
// A case is [Undecided] if the action that the vote chose could cost more than its ceiling. So is
// one whose lags read a period that the table does not hold, such as one before its first.
func (r *Rule) Decide(t *table.Table) ([]Decision, error) {
	votes, err := r.inner().Votes(context.Background(), t)
	if err != nil {
		return nil, err
	}
	return r.decided(t, votes)
}

// decided returns the decisions that some votes on a table come to.
func (r *Rule) decided(t *table.Table, votes rule.Votes) ([]Decision, error) {
	keys, err := r.core.Keys(t)
	if err != nil {
		return nil, err
	}
	return r.decisions(votes, votes.Taken(keys, r.core.Provenance.Seed)), nil
}

// Chances returns the chance that [Rule.Decide] gives each action to each row, by action in the
// order of [Terms] and then by row. It is 0 or 1 but for cases that tie under a constraint, and
// it is 0 for every action of a case that is [Undecided]. Certificates count a case by these.
func (r *Rule) Chances(t *table.Table) ([][]float64, error) {
	votes, err := r.inner().Votes(context.Background(), t)
	if err != nil {
		return nil, err
	}
	return votes.Acts(), nil
}

// Draw returns the randomised (Gibbs) decision for each row: that of one voter,
// drawn by weight afresh for every row. This is the rule whose regret the
// PAC-Bayesian certificates bound. One seed gives the same draws for the same
// table, so use a new seed for each new batch of rows. A case is [Undecided] if any
// action could cost more than its ceiling.
func (r *Rule) Draw(t *table.Table, seed uint64) ([]Decision, error) {
	cases, err := r.inner().Cases(t)
	if err != nil {
		return nil, err
	}
	votes, err := r.core.Policy.Votes(context.Background(), r.core.Score, cases)
	if err != nil {
		return nil, err
	}
	votes.Undecided = r.core.Policy.Ceilings.Outside(cases.Payoffs)
	votes = r.core.Withhold(votes, cases.Predictors)
	rng, acts, taken := sampling.Stream(seed, "draw"), votes.Randomised(), make([]int, cases.Len())
	for i := range taken {
		taken[i] = rule.Pick(acts, i, rng.Float64())
	}
	return r.decisions(votes, taken), nil
}

func (r *Rule) decisions(votes rule.Votes, taken []int) []Decision {
	names := r.core.Payoffs.Names()
	signs := append([]int{1, -1}, make([]int, len(names)-2)...)
	decisions := make([]Decision, len(taken))
	for i, action := range taken {
		decisions[i] = Decision{Action: Undecided, VoteShare: votes.Shares[i]}
		if votes.Decided(i) {
			decisions[i].Sign, decisions[i].Action = signs[action], names[action]
		}
	}
	return decisions
}

// Leaning returns the Sign, or for an undecided case 1 if the vote favours the first action,
// and else −1.
func (d Decision) Leaning() int {
	switch {
	case d.Sign != 0 || d.Action != Undecided:
		return d.Sign
	case rule.Majority(d.VoteShare):
		return 1
	}
	return -1
}

// Unfamiliar lists the predictors in which the table has missing values or
// unseen levels. Decide handles both; this says how often it had to. Rows that
// lack their history are undecided, and do not count.
func (r *Rule) Unfamiliar(t *table.Table) ([]Unfamiliar, error) {
	_, encoded, err := r.inner().BindWithHistory(t)
	if err != nil {
		return nil, err
	}
	var found []Unfamiliar
	for k, source := range r.core.Encoder.Sources {
		if missing, unseen := encoded.Unfamiliar(k); missing+unseen > 0 {
			found = append(found, Unfamiliar{Column: source.Name, Missing: missing, Unseen: unseen})
		}
	}
	return found, nil
}

// Doubts says in sentences why the rule's decisions on a table may not be what was
// meant: what the reader doubted, values far from the fitted ones, as after a change
// of units, and what became of missing values, unseen levels and ties. Decide goes ahead
// in spite of all of these.
func (r *Rule) Doubts(t *table.Table) ([]string, error) {
	t, encoded, err := r.inner().BindWithHistory(t)
	if err != nil {
		return nil, err
	}
	doubts := slices.Concat(t.Warnings(), r.core.FarValues(t), r.core.HistoryDoubts(t))
	for k, source := range r.core.Encoder.Sources {
		missing, unseen := encoded.Unfamiliar(k)
		if missing+unseen == 0 {
			continue
		}
		forMissing, forUnseen := r.core.Fallbacks(k)
		if missing > 0 {
			doubts = append(doubts,
				fmt.Sprintf("Column %q is missing in %d of %d rows, %s.", source.Name, missing, t.Len(), forMissing))
		}
		if unseen > 0 {
			doubts = append(doubts, fmt.Sprintf("Column %q has an unseen level in %d of %d rows, %s.",
				source.Name, unseen, t.Len(), forUnseen))
		}
	}
	more, err := r.core.PolicyDoubts(context.Background(), t)
	return append(doubts, more...), err
}

// Columns lists every column that the rule's decisions read: its predictors, the columns
// of its payoffs unless it is blind, the groups of its gaps, and any key by which it draws.
func (r *Rule) Columns() []string { return r.inner().Needs() }

// Certificates returns the guarantees that were computed with the fit, in
// payoff units per row. The first of each quantity is its headline, by a method
// that was fixed before the data were seen.
func (r *Rule) Certificates() []bound.Certificate {
	return certify.Clone(r.inner().Stored().Certificates)
}

// Headlines returns what to quote: the gain on held-out rows, and then each
// constraint. With no holdout it is the PAC-Bayesian gain, or else the learner's own first bound.
// It is empty if nothing is certified.
func (r *Rule) Headlines() []bound.Certificate {
	return certify.Headlines(r.Certificates())
}

// Recipe returns how the rule's columns were read and derived. The rule follows it
// by itself on every table. Give it to the reader too, so that a file of new cases
// needs none of the fit's options, and a blank row keeps its place:
//
//	cases, err := table.Read("new.csv", table.Like(rule.Recipe()))
func (r *Rule) Recipe() table.Recipe { return r.inner().Stored().Recipe }

// Utility returns the payoffs that the rule was fitted for.
func (r *Rule) Utility() UtilityBuilder { return utilityOf(r.inner().Stored().Payoffs) }

// MostAtRisk returns the most that a cautious rule risks on one case, against keeping to its
// action. It is 0 for any other rule.
func (r *Rule) MostAtRisk() float64 {
	most, _ := r.inner().Stored().Policy.MostAtRisk()
	return most
}

// Ceilings returns the most that each action may cost on one case, in the order of [Terms]. They are
// the declared [UtilityBuilder.MaxRegret], or else a little above the most in the rows that the
// rule learnt from. They are infinite for a rule that decides every case: one that is blind or
// cautious, has constant payoffs, or was saved in format 1 or 2.
func (r *Rule) Ceilings() []float64 {
	stored := r.inner().Stored()
	return stored.Policy.Ceilings.Amounts(stored.Payoffs)
}

// Sampling returns how the rows that it was fitted to were collected, as stated or as found.
func (r *Rule) Sampling() table.Sampling { return r.inner().Stored().Sampling }

// Provenance returns how the rule was made.
func (r *Rule) Provenance() learn.Provenance {
	p := r.inner().Stored().Provenance
	p.Settings = slices.Clone(p.Settings)
	return p
}
