package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
)

// certifyJSON is what certify --json prints. Keys may be added, and are never removed.
type certifyJSON struct {
	Rows         int                 `json:"rows"`
	Scores       pbnb.Scores         `json:"scores"`
	Certificates []bound.Certificate `json:"certificates"`
	Monitor      *pbnb.Monitor       `json:"monitor,omitempty"`
	Verdict      string              `json:"verdict"`
	Sampling     table.Sampling      `json:"sampling"`
	Notes        []string            `json:"notes"`
	Warnings     []string            `json:"warnings"`
}

func certifyCommand() command {
	return command{
		name:     "certify",
		operands: "RULE DATA",
		summary:  "Certify or monitor a saved rule on new rows",
		examples: `
pbnb certify loans.rule new-loans.csv --fitted-on loans.csv`,
		define: defineCertify,
	}
}

func defineCertify(sets flagSets) action {
	flags := sets.about(certifyTopic)
	var (
		in    inputFlags
		o     outputs
		level *float64
		known names
	)
	against := flags.String("against", "", "a `column` of other decisions, over which the gain is certified too")
	optionalNumber(flags, &level, "alarm-below", "with --time, the `gain` per row that the alarm guards (default: the gain that the rule's holdout certified, or 0)")
	filter := flags.String("filter", "", "use only the rows that meet this `condition` on the file's columns, such as 'not missing(Status)'")
	fittedOn := flags.String("fitted-on", "", "the `file` that the rule was fitted to, whose rows are left out; it is read as the fit read it")
	unseen := flags.Bool("unseen", false, "none of the rows had a part in making the rule, or the --against decisions")
	defineKnown(flags, &known)
	o.define(sets, "")
	in.defineForRule(sets)
	in.defineSampling(sets)
	return func(ctx context.Context, c console, operands []string) error {
		if err := o.check(c, append(operands, *fittedOn)...); err != nil {
			return err
		}
		if *fittedOn == "-" && operands[1] == "-" {
			return usageError("DATA and --fitted-on cannot both come from standard input; name a file for one of them")
		}
		rule, err := pbnb.Load(operands[0])
		if err != nil {
			return err
		}
		in.recipe = rule.Recipe()
		data, err := untilStopped(ctx, func() (*table.Table, error) { return in.read(c, operands[1], table.Like(rule.Recipe())) })
		if err != nil {
			return err
		}
		if data, err = withoutBlankRows(data); err != nil {
			return err
		}
		subject, err := untilStopped(ctx, func() (pbnb.Decider, error) { return withOldRows(rule, c, *fittedOn) })
		if err != nil {
			return err
		}
		request := pbnb.Certify(subject).Filter(*filter).Known(known...)
		if *unseen {
			request = request.Unseen()
		}
		if *against != "" {
			request = request.Against(pbnb.DecisionsIn(*against))
		}
		if level != nil {
			request = request.AlarmBelow(*level)
		}
		c.stage("certifying")
		result, err := request.On(ctx, data)
		return o.showCertification(c, data, result, err, func() error {
			text := result.String()
			if result.Sampling().Time == "" {
				text += "\nThis holds for one look. To look again as outcomes arrive, name their order with --time."
			}
			_, err := fmt.Fprintln(c.out, text)
			return err
		})
	}
}

func describeCertification(c *pbnb.Certification) certifyJSON {
	return certifyJSON{
		Rows: c.Scores.Rows, Scores: c.Scores, Certificates: c.Certificates(), Monitor: c.Monitor,
		Verdict: c.Verdict(), Sampling: c.Sampling(),
		// An empty list is [], and not null.
		Notes: append([]string{}, c.Notes...), Warnings: append([]string{}, c.Warnings...),
	}
}

// withOldRows gives a rule the rows of the file that it was fitted to, if one is named.
func withOldRows(rule *pbnb.Rule, c console, path string) (pbnb.Decider, error) {
	if path == "" {
		return rule, nil
	}
	var unflagged inputFlags // The reader's flags are about the new rows.
	old, err := unflagged.read(c, path, table.Like(rule.Recipe()))
	if err == nil {
		old, err = withoutBlankRows(old)
	}
	// The wrong file would match no row, and so vouch for them all.
	if err == nil && old.Len() == 0 {
		err = errors.New("the file has no rows: name the one that the rule was fitted to")
	}
	if err == nil {
		_, err = rule.Recipe().Apply(old, rule.Columns()...)
	}
	if err != nil {
		return nil, fmt.Errorf("--fitted-on: %w", err)
	}
	return pbnb.FittedOn(rule, old), nil
}

// withoutBlankRows drops the empty rows that a recipe keeps so that decisions line up.
func withoutBlankRows(t *table.Table) (*table.Table, error) {
	var rows []int
	columns := t.Columns()
	for i := range t.Len() {
		if slices.ContainsFunc(columns, func(c *table.Column) bool { return !c.IsMissing(i) }) {
			rows = append(rows, i)
		}
	}
	return t.Rows(rows)
}
