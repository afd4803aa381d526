package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// certifyJSON is what certify --json prints. Keys may be added, and are never removed.
type certifyJSON struct {
	Rows         int                 `json:"rows"`
	Scores       pbnb.Scores         `json:"scores"`
	Certificates []bound.Certificate `json:"certificates"`
	Monitor      *pbnb.Monitor       `json:"monitor,omitempty"`
	Verdict      string              `json:"verdict"`
	Warnings     []string            `json:"warnings"`
}

func defineCertify(flags *flag.FlagSet) action {
	var (
		in    inputFlags
		o     outputs
		level *float64
	)
	against := flags.String("against", "", "a `column` of other decisions, over which the gain is certified too")
	optionalNumber(flags, &level, "alarm-below", "with --time, the `gain` per row that the alarm guards (default: the rule's own certified gain, or 0)")
	filter := flags.String("filter", "", "use only the rows that meet this `condition` on the file's columns, such as 'not missing(Status)'")
	o.define(flags, "")
	in.defineForRule(flags)
	in.defineSampling(flags)
	return func(ctx context.Context, c console, operands []string) error {
		if err := o.check(c, operands...); err != nil {
			return err
		}
		rule, err := pbnb.Load(operands[0])
		if err != nil {
			return err
		}
		in.recipe = rule.Recipe()
		data, err := untilStopped(ctx, func() (*table.Table, error) { return in.read(c.in, operands[1], table.Like(rule.Recipe())) })
		if err != nil {
			return err
		}
		if data, err = withoutBlankRows(data); err != nil {
			return err
		}
		request := pbnb.Certify(rule).Filter(*filter)
		if *against != "" {
			request = request.Against(pbnb.DecisionsIn(*against))
		}
		if level != nil {
			request = request.AlarmBelow(*level)
		}
		result, err := request.On(ctx, data)
		if err != nil {
			c.warn(data.Warnings()...) // They may explain it.
			return err
		}
		c.warn(result.Warnings...)
		switch {
		case o.json:
			err = printJSON(c.out, certifyJSON{result.Scores.Rows, result.Scores, result.Certificates(), result.Monitor, result.Verdict(), append([]string{}, result.Warnings...)})
		case result.Monitor == nil:
			_, err = fmt.Fprintf(c.out, "%s\nThis holds for one look. To look again as outcomes arrive, name their order with --time.\n", result)
		default:
			_, err = fmt.Fprintln(c.out, result)
		}
		return errors.Join(err, o.reportFile().write(c, render.Report(result).Save))
	}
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
