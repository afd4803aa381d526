package pbnb

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/explain"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Reasons divides the score of one case among its columns and its payoffs:
//
//	Score = Typical + the sum of the Columns' scores + CutoffScore.
//
// The score is the voters' mean margin over the cutoff, so it is positive where they lean
// to the first action. A vote is not a mean, so near 0 the decision may go the other way.
type Reasons struct {
	Decision Decision
	Score    float64
	// Scale is the score's unit: "log odds" or "probability" of the first outcome, "vote
	// share" above one half, a treatment's "expected gain", or just "score" for blind and linear
	// rules that have no probabilities.
	Scale string
	// Treatment names the one whose expected gain that is: the one that the case gets, or else its best.
	Treatment string

	// Typical is the score, at a cutoff of one half, of a case with the median of each
	// number and the commonest level of each category.
	Typical float64
	// Columns says what each predictor adds by differing from that case, the largest first.
	Columns []Contribution
	// Cutoff is the chance of the first outcome above which the rule acts on this case,
	// with any caution or constraint. It is 0 or 1 if those or the payoffs settle the decision,
	// and CutoffScore, which is what it adds, is then 0. A blind rule's cutoff is on the
	// scale of its own odds, and is one half unless it has a constraint. With more than two actions
	// it is the edge of the chances at which the case gets its own: the upper one, if that is below 1.
	Cutoff, CutoffScore float64

	// Principal names what speaks for the decision that was taken, the strongest first, as
	// in "Records = yes". The cutoff counts by how far it is from the fitted rows' median.
	Principal []string

	Utility UtilityBuilder
}

// String gives the decision and its principal reasons.
func (x Reasons) String() string {
	if len(x.Principal) == 0 {
		return x.Decision.Action + ", with no principal reason"
	}
	return x.Decision.Action + ": " + strings.Join(x.Principal, "; ")
}

// Contribution is one column's part in a score: its Shapley value.
type Contribution struct {
	Column         string
	Value, Typical string // The case's value and the typical one. They are empty if missing.
	Score          float64
}

// String gives the column and the case's value, as in "Records = yes".
func (c Contribution) String() string {
	if c.Value == "" {
		return c.Column + " missing"
	}
	return c.Column + " = " + c.Value
}

// Reasons explains the decision for each row, in order. It takes the tables that
// [Rule.Decide] takes, and a row's reasons do not depend on the other rows. Its decision
// does, if it ties under a constraint and has no key: see [UtilityBuilder.DrawBy].
func (r *Rule) Reasons(t *table.Table) ([]Reasons, error) {
	t, encoded, err := r.inner().Bind(t)
	if err != nil {
		return nil, err
	}
	g, err := groundsOf(r.core, t)
	if err != nil {
		return nil, err
	}
	g.votes, g.withoutHistory = r.core.Withhold(g.votes, t), r.core.WithoutHistory(t)
	decisions, err := r.decided(t, g.votes)
	if err != nil {
		return nil, err
	}
	scores, columns := explain.Each(r.core), encoded.WithTypical()
	parts := make([][]explain.Parts, len(scores))
	for s, score := range scores {
		if parts[s], err = score.Reasons(context.Background(), columns, g.cutoffs, r.core.UsualCutoff); err != nil {
			return nil, fmt.Errorf("Reasons: %w", err)
		}
	}

	utility := r.Utility()
	reasons := make([]Reasons, len(decisions))
	for i := range reasons {
		s := scoreToExplain(scores, parts, i, decisions[i].Action)
		p := parts[s][i]
		x := Reasons{
			Decision: decisions[i], Score: p.Score, Scale: string(scores[s].Scale), Treatment: scores[s].Treatment, Typical: p.Typical,
			Cutoff: g.cutoffs[i], CutoffScore: p.Cutoff, Utility: utility,
		}
		for k, c := range columns {
			x.Columns = append(x.Columns, Contribution{c.Name(), briefly(c, i), briefly(c, t.Len()), p.Columns[k]})
		}
		slices.SortStableFunc(x.Columns, func(a, b Contribution) int {
			return cmp.Compare(math.Abs(b.Score), math.Abs(a.Score))
		})
		x.Principal = g.principal(i, x, p.Unusual)
		reasons[i] = x
	}
	return reasons, nil
}

// scoreToExplain picks that of the treatment which case i gets, or else the greatest.
func scoreToExplain(scores []explain.Rule, parts [][]explain.Parts, i int, action string) (best int) {
	for s, score := range scores {
		if score.Treatment == action {
			return s
		}
		if parts[s][i].Score > parts[best][i].Score {
			best = s
		}
	}
	return best
}

// briefly spells a value, to seven digits if it is a long fraction.
func briefly(c *table.Column, row int) string {
	if v := c.Float(row); c.Kind() == table.Number && len(c.Text(row)) > 12 && v != math.Round(v) {
		return fmt.Sprintf("%.7g", v)
	}
	return c.Text(row)
}
