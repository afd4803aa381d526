package pbnb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// tested is some rows of a table, on which decisions are scored.
type tested struct {
	data    *table.Table
	rewards payoff.Rewards
	rows    []int
	votes   rule.Votes // Those of the one rule that is tested, if there is one.
}

func (r tested) clusters() int { return r.estimate(make([]float64, len(r.rows))).Clusters }

// earnings returns what each tested row earns by some acts.
func (r tested) earnings(acts payoff.Acts) []float64 {
	earned := make([]float64, len(r.rows))
	for j, i := range r.rows {
		earned[j] = r.rewards.Earns(i, acts)
	}
	return earned
}

// breaches warns of each constraint that the named rule breaks by more than one that aims at it
// would by chance. That one meets it on fewer rows than these, and so errs by more.
func (r tested) breaches(name string, acts payoff.Acts) (warnings []string) {
	const standardErrors = 5
	rewards := r.rewards.Rows(r.rows)
	for k, c := range rewards.Spec.Constraints {
		value, se := rewards.Rate(k, acts.Rows(r.rows)).Estimate(rewards.Design)
		if c.Room(value) < -standardErrors*se {
			warnings = append(warnings, fmt.Sprintf("%s breaks %s: %s is %.3g%%. Give its own payoffs that constraint too.",
				name, rewards.Spec.Call(c), rewards.Spec.Subject(c), 100*value))
		}
	}
	return warnings
}

// estimate returns the mean of one value for each tested row.
func (r tested) estimate(values []float64) Estimate {
	m := r.design().Estimator(len(values)).Mean(values)
	return Estimate{Mean: m.Value, SE: m.SE, Clusters: m.Units, Degrees: m.Degrees}
}

// design returns that of the tested rows, with the weights that they have in the whole table.
func (r tested) design() sampling.Design {
	d := r.rewards.Design
	d.First = nil
	return d.Rows(r.rows)
}

var errAllSeen = errors.New("there are no rows that the rule has not seen")

// unseen returns the rows that the rule is not found to have seen, given its votes. They are
// sampled as for [Certify]. The caveats say if it has seen some, and cannot tell which.
func (r *Rule) unseen(t *table.Table, votes rule.Votes) (test tested, caveats []string, err error) {
	spec, _ := r.core.PayoffsFor(t, r.core.Payoffs)
	if t, err = r.core.Prepare(t, spec.Scored()...); err != nil {
		return test, nil, err
	}
	if t.Len() == 0 {
		return test, nil, errAllSeen
	}
	survey, err := certify.Surveyed(t, spec, r.core)
	if err != nil {
		return test, nil, err
	}
	rewards, err := survey.Read(spec)
	if err != nil {
		return test, nil, err
	}
	test = tested{data: survey.Table, rewards: rewards.Without(votes.Undecided), votes: votes}
	d := r.source().Doubts(t, spec)
	test.rows = slices.DeleteFunc(sampling.All(t.Len()), func(i int) bool {
		_, found := slices.BinarySearch(d.Seen, i)
		return found
	})
	if len(test.rows) == 0 {
		return test, nil, errAllSeen
	}
	return test, d.Caveats("the rule"), test.rewards.Design.Rows(test.rows).Usable("rows that the rule has not seen")
}
