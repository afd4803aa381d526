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
	Actions  []string  // The main two, and then any others.
	// Acting names what an action rate counts: the first action, or "any treatment" if there are several.
	Acting string
	// Pays holds the payoffs as formulas, by action and then by outcome.
	Pays [][2]string
	// Ties is the action that a tie takes, if one was named.
	Ties string
	// Incumbent is the column or the condition of the rule in use today, or else "".
	Incumbent   string
	Constraints []Constraint
	// MaxRegret is the declared largest regret, or 0 if none was declared.
	MaxRegret float64
	// Cautious is the action that a cautious rule keeps to, or else "".
	Cautious string
	// Trial is true for a [UtilityBuilder.Treatment]. The column and the outcomes are
	// then its arms, and the payoffs are all 0.
	Trial bool

	// Quoted holds the places in [Scores.Rivals] of those over the best of which the gain is quoted.
	Quoted []int
	// HasRegret is true if a row shows which action was right.
	HasRegret bool
	// ByCutoff is true if a case's own payoffs set the one bar that its score must pass.
	ByCutoff bool
}

// Constraint is one that a rule must keep to.
type Constraint struct {
	Of     string  // The quantity of its certificate, such as [bound.Precision].
	Limit  float64 // A share.
	AtMost bool    // Whether that is an upper limit.
	Action string  // The one that it is about, or "any treatment".
	Column string  // That of a gap's groups.
	// Name is as in [Price], and Subject as in its certificate.
	Name, Subject string
}

// Terms returns the names and the payoffs.
func (b UtilityBuilder) Terms() (Terms, error) {
	s, err := b.spec()
	if err != nil {
		return Terms{}, err
	}
	terms := Terms{
		Column: s.Column, Outcomes: s.Outcomes, Actions: s.Names(), Acting: s.ActingName(), Pays: s.Formulas(),
		MaxRegret: s.MaxRegret, Cautious: s.Cautious, Ties: s.Ties, Incumbent: s.Incumbent, Trial: s.IsTrial(),
		HasRegret: s.HasRegret(), ByCutoff: !s.IsTrial() && !rule.NeedsForecasts(s), Quoted: s.Quoted(),
	}
	for _, c := range s.Constraints {
		terms.Constraints = append(terms.Constraints,
			Constraint{c.Of, c.Limit, c.AtMost(), s.ActionOf(c), c.Column, s.Title(c), s.Subject(c)})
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
// which the first action pays best. It is 0 or 1 where one action is at least as good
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
	return rule.NewPolicy(s, false).Cutoffs(payoff.Facts{Payoffs: rows}, len(rows)), nil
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
