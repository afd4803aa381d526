package rule

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/table"
)

// KeepRecipe notes how the columns of the rule's own table were made. The cache must
// not hold this, since equal tables may come from files of different forms.
func (r *Rule) KeepRecipe(t *table.Table) (err error) {
	s := t.Sampling()
	design := slices.DeleteFunc([]string{s.Weights, s.Time}, func(name string) bool { return name == "" })
	r.Recipe, err = t.Recipe(slices.Concat(r.Needs(), r.Payoffs.Scored(), design)...)
	return err
}

// Prepare makes the columns that decisions read, and any others that are named, as
// they were made for the fit. A nil rule leaves the table as it is.
func (r *Rule) Prepare(t *table.Table, others ...string) (*table.Table, error) {
	if t == nil {
		return nil, ErrNoTable
	}
	names := slices.Concat(r.Columns(), others)
	if len(names) == 0 {
		return t, nil
	}
	t, err := r.Stored().Recipe.Apply(t, names...)
	if err != nil {
		return nil, fmt.Errorf("the rule cannot read the table: %w", err)
	}
	return t, nil
}

// PayoffsFor returns the rule's own payoffs, which are given, without their incumbent if a table does
// not hold it, as when the rule has replaced it. The note then says so.
func (r *Rule) PayoffsFor(t *table.Table, spec payoff.Spec) (_ payoff.Spec, notes []string) {
	for _, name := range spec.IncumbentColumns() {
		made, err := r.Recipe.Apply(t, name)
		if err == nil {
			_, err = made.Column(name)
		}
		if err != nil {
			spec.Incumbent = ""
			return spec, []string{fmt.Sprintf("The incumbent needs column %q, which these rows do not give, "+
				"so the gain is over %s.", name, spec.QuotedName())}
		}
	}
	return spec, nil
}

// Bind returns the table as the rule's recipe makes it, and its predictors.
func (r *Rule) Bind(t *table.Table) (*table.Table, *encode.Rows, error) {
	if r == nil {
		return nil, nil, ErrNoRule
	}
	t, err := r.Prepare(t)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := r.Encoder.Bind(t)
	return t, encoded, err
}

// Fallbacks says what becomes of missing values and unseen levels in a predictor.
func (r *Rule) Fallbacks(k int) (missing, unseen string) {
	const learnt = "which were treated like the fitted rows in which it was missing"
	source := r.Encoder.Sources[k]
	has := func(kind encode.Kind) bool {
		return slices.ContainsFunc(r.Encoder.Variables, func(v encode.Variable) bool { return v.Source == k && v.Kind == kind })
	}
	if r.Custom {
		const passed = "which the voter was given as they are"
		return passed, passed
	}
	switch {
	case has(encode.Missing):
		return learnt, ""
	case has(encode.Value):
		return fmt.Sprintf("which took the median of the fit, %.6g", source.Fill), ""
	case !has(encode.Level):
		const unused = "but the fit learnt nothing from that column"
		return unused, unused
	case source.Levels[0] == "":
		return learnt, learnt
	}
	unseen = fmt.Sprintf("which were treated as its commonest level, %.40q", source.Levels[0])
	if slices.Contains(source.Levels, "") {
		return learnt, unseen
	}
	return unseen, unseen
}

// PolicyDoubts says where the rule's constraints may not hold on a prepared table: in a group that
// it has no price for, and among ties that share a key or are too few to take turns.
func (r *Rule) PolicyDoubts(ctx context.Context, t *table.Table) (doubts []string, err error) {
	places, found, err := r.Payoffs.ReadGroups(t)
	if err != nil {
		return nil, err
	}
	for k, c := range found.Constraints {
		if known := len(r.Payoffs.Constraints[k].Groups); len(c.Groups) > known {
			doubts = append(doubts, fmt.Sprintf("Column %q has groups that the rule did not learn from, such as %.40q. "+
				"It sets no bar for those, and its certificate of the gap does not cover them.", c.Column, c.Groups[known]))
		}
		if c.Column != "" && slices.Contains(places[k], payoff.NoGroup) {
			doubts = append(doubts, fmt.Sprintf("Where column %q is missing, a case is in no group, and gets no group's bar.", c.Column))
		}
	}
	if r.Policy.Band == 0 {
		return doubts, nil
	}
	votes, err := r.Votes(ctx, t)
	if err != nil {
		return nil, err
	}
	keys, err := r.Keys(t)
	keyless, keyed, distinct := 0, 0, map[string]bool{}
	for i := range votes.Shares {
		switch {
		case !votes.Choices.Mixed(i):
		case keys == nil || keys.IsMissing(i):
			keyless++
		default:
			keyed, distinct[keys.Text(i)] = keyed+1, true
		}
	}
	if len(distinct) < keyed {
		doubts = append(doubts, fmt.Sprintf("The %d rows that tie under a constraint have only %d different values of %q. "+
			"Cases that share one share their draw, so the constraint may not hold: give each case its own.", keyed, len(distinct), keys.Name()))
	}
	const enough = 100 // So many take turns to within half a percent.
	if keyless > 0 && keyless < enough {
		doubts = append(doubts, fmt.Sprintf("%d of the %d rows tie under a constraint, and take turns for their actions. "+
			"So few cannot get their exact shares, and the error is the same in every such batch. "+
			"Decide more cases at once, or fit with a key in DrawBy or pbnb fit --draw-by.", keyless, t.Len()))
	}
	return doubts, err
}
