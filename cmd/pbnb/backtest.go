package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func backtestCommand() command {
	return command{
		name:     "backtest",
		operands: "DATA",
		summary:  "Refit on a schedule, and certify the record of decisions",
		details:  "Each period is decided from what was known then.\n" + dataDetails,
		examples: `
# Refit once a year. Each week's outcome is known four weeks later.
pbnb backtest weeks.csv --time week --horizon 4 --every 52 --outcome rises=1 --tp 3 --fp -2

# Learn from the last two years only, and keep each decision.
pbnb backtest weeks.csv --time week --window 104 --outcome rises=1 --csv > record.csv`,
		define: defineBacktest,
	}
}

// backtestFlags holds what a backtest adds to a fit's flags.
type backtestFlags struct {
	every, window int // Each is 0 unless it is given.
	from          string
	level         *float64
	csv           bool
}

func defineBacktest(sets flagSets) action {
	var (
		f fitFlags
		b backtestFlags
		o outputs
	)
	f.define(sets, "`share` of its rows that each refit holds out, and so does not learn from (default 0)")
	o.define(sets, "")
	b.define(sets)
	return func(ctx context.Context, c console, operands []string) error {
		if b.csv && o.json {
			return usageError("--csv and --json both print to standard output: choose one")
		}
		data, err := f.read(ctx, c, o, operands[0])
		if err != nil {
			return err
		}
		options := c.stage("preparing")
		options.CacheDir = job.UsualCacheDir()
		result, err := b.backtest(f.model(data), data).Run(ctx, options)
		return o.showCertification(c, data, result, err, func() error {
			if b.csv {
				fmt.Fprintln(c.err, result)
				return printCSV(c.out, recordFields(result.Decisions), len(result.Decisions))
			}
			_, err := fmt.Fprintln(c.out, result)
			return err
		})
	}
}

func (b *backtestFlags) define(sets flagSets) {
	flags := sets.about(scheduleTopic)
	periods := func(into *int, name, usage string) {
		flags.Func(name, usage, func(value string) (err error) {
			if *into, err = strconv.Atoi(value); err != nil || *into < 1 {
				return errors.New("want a whole number of periods, from 1 up")
			}
			return nil
		})
	}
	periods(&b.every, "every", "refit after so many `periods` (default: once the periods have grown by a tenth)")
	periods(&b.window, "window", "learn from only the latest so many `periods` that are known (default: all)")
	flags.StringVar(&b.from, "from", "",
		"the first `time` to decide (default: when 60 rows are known, with 10 of each outcome, or when the --window is full)")
	optionalNumber(flags, &b.level, "alarm-below", "the `gain` per row that the alarm guards (default 0)")
	sets.about(outputsTopic).BoolVar(&b.csv, "csv", false, "print each row's decision as CSV, and the summary to standard error")
}

func (b backtestFlags) backtest(model pbnb.Learner, data *table.Table) pbnb.BacktestBuilder {
	backtest := pbnb.Backtest(model, data)
	if b.every > 0 {
		backtest = backtest.Every(b.every)
	}
	if b.window > 0 {
		backtest = backtest.Window(b.window)
	}
	if b.from != "" {
		backtest = backtest.From(b.from)
	}
	if b.level != nil {
		backtest = backtest.AlarmBelow(*b.level)
	}
	return backtest
}

// recordFields returns the columns that --csv prints. Rows and refits are counted from 1.
func recordFields(decisions []pbnb.TimedDecision) []field {
	return []field{
		{"row", func(i int) string { return strconv.Itoa(decisions[i].Row + 1) }},
		{"time", func(i int) string { return decisions[i].Time }},
		{"refit", func(i int) string { return strconv.Itoa(decisions[i].Refit + 1) }},
		{"decision", func(i int) string { return strconv.Itoa(decisions[i].Sign) }},
		{"action", func(i int) string { return decisions[i].Action }},
		{"vote_share", func(i int) string { return number(decisions[i].VoteShare) }},
		{"payoff", func(i int) string {
			if !decisions[i].Scored {
				return ""
			}
			return number(decisions[i].Payoff)
		}},
	}
}
