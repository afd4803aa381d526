package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Terms is what a [UtilityBuilder] states, whichever way it was stated.
type Terms struct {
	Column   string    // The outcome's column.
	Outcomes [2]string // The second is "" if it was left for the data to name.
	Actions  [2]string
	// Pays holds the payoffs as formulas, by action and then by outcome.
	Pays [2][2]string
	// MaxRegret is the declared largest regret, or 0 if none was declared.
	MaxRegret float64
	// Cautious is the action that a cautious rule keeps to, or else "".
	Cautious string
	// Budget is the largest share of cases that may get the first action, or else 0.
	Budget float64
	// Trial is true for a [UtilityBuilder.Treatment]. The column and the outcomes are
	// then its arms, and the payoffs are all 0.
	Trial bool

	// Rivals holds the two rules that read nothing, against which gains are measured.
	Rivals [2]Rival
	// HasRegret is true if a row shows which action was right.
	HasRegret bool
	// ByCutoff is true if a case's own payoffs set the bar that its score must pass.
	ByCutoff bool
}

// Rival is a rule that reads nothing. See [Scores.AtRandom].
type Rival struct {
	Name  string
	Share float64 // The chance with which it takes the first action.
}

// Terms returns the names and the four payoffs.
func (b UtilityBuilder) Terms() (Terms, error) {
	s, err := b.spec()
	if err != nil {
		return Terms{}, err
	}
	terms := Terms{
		Column: s.Column, Outcomes: s.Outcomes, Actions: s.Actions, Pays: s.Pays,
		MaxRegret: s.MaxRegret, Cautious: s.Cautious, Budget: s.Budget, Trial: s.IsTrial(),
		HasRegret: s.HasRegret(), ByCutoff: !s.IsTrial() && s.Constraints() == nil,
	}
	for k, baseline := range s.Baselines() {
		terms.Rivals[k] = Rival(baseline)
	}
	for a := range terms.Pays {
		for y, formula := range terms.Pays[a] {
			if formula == "" {
				terms.Pays[a][y] = "0"
			}
		}
	}
	return terms, nil
}

// Cutoffs returns c(x) for each row: the probability of the first outcome above
// which the first action pays. It is 0 or 1 where one action is at least as good
// whatever happens. The table needs no outcome.
func (b UtilityBuilder) Cutoffs(t *table.Table) ([]float64, error) {
	s, err := b.spec()
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, rule.ErrNoTable
	}
	if s.IsTrial() {
		return nil, payoff.ErrNoCutoffs
	}
	rows, err := s.Evaluate(t)
	if err != nil {
		return nil, err
	}
	cutoffs := make([]float64, len(rows))
	for i, row := range rows {
		cutoffs[i] = row.Cutoff()
	}
	return cutoffs, nil
}

// Positives reports for each row whether it has the first outcome.
func (b UtilityBuilder) Positives(t *table.Table) ([]bool, error) {
	s, err := b.spec()
	if err != nil {
		return nil, err
	}
	if t == nil {
		return nil, rule.ErrNoTable
	}
	first, _, err := s.Observe(t)
	return first, err
}
