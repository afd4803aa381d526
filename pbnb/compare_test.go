package pbnb_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func logitFor(u pbnb.UtilityBuilder) pbnb.MLBuilder { return pbnb.ML(u).Predictors("score", "job") }

// spy is a logit that keeps the tables it was handed, and the fits.
type spy struct {
	tables []*table.Table
	fits   []*pbnb.Fit
}

func (s *spy) Fit(ctx context.Context, t *table.Table, _ ...job.Options) (*pbnb.Fit, error) {
	fit, err := logitFor(lending).Fit(ctx, t)
	s.tables, s.fits = append(s.tables, t), append(s.fits, fit)
	return fit, err
}

// unseen lists the rows, by id, that were kept from the j-th fit.
func (s *spy) unseen(j, n int) (rows []int) {
	ids, seen := columnOf(s.tables[j], "id"), make([]bool, n)
	for i := range ids.Len() {
		seen[int(ids.Float(i))] = true
	}
	for i := range n {
		if !seen[i] {
			rows = append(rows, i)
		}
	}
	return rows
}

func TestCompareMatchesScoringByHand(t *testing.T) {
	const n = 203
	data, s := applicants(n, 20), &spy{}
	c := must(pbnb.Compare(lending, data).Learner("logit", s).Repeats(2).Run(t.Context()))
	if len(s.fits) != 10 || slices.Equal(s.unseen(0, n), s.unseen(5, n)) {
		t.Fatalf("%d fits, or the repeats have the same folds", len(s.fits))
	}
	good := must(lending.Positives(data))
	earned, gain, times := make([]float64, n), make([]float64, n), make([]int, n)
	var goodPerFold []int
	for j, fit := range s.fits {
		decisions := must(fit.Decide(data))
		goodPerFold = append(goodPerFold, 0)
		for _, i := range s.unseen(j, n) {
			earned[i] += lendingPayoff(data, i, decisions[i].Sign > 0) / 2
			gain[i] = lendingPayoff(data, i, true) - earned[i]
			times[i]++
			if good[i] {
				goodPerFold[j]++
			}
		}
	}
	if slices.Min(times) != 2 || slices.Max(times) != 2 || slices.Max(goodPerFold)-slices.Min(goodPerFold) > 1 {
		t.Errorf("rows are tested %d to %d times, and the folds hold %v good rows", slices.Min(times), slices.Max(times), goodPerFold)
	}
	for name, c := range map[string]struct {
		got  pbnb.Estimate
		rows []float64
	}{"payoff": {c.Entries[0].Payoff, earned}, "gain of always granting": {c.Entries[1].Gain, gain}} {
		mean, sd := stat.MeanStdDev(c.rows, nil)
		wantNear(t, name, c.got.Mean, mean, 1e-12)
		wantNear(t, "error of the "+name, c.got.SE, sd/math.Sqrt(n), 1e-12)
	}
}

func TestCompareByClusterAndForwardInTime(t *testing.T) {
	const n = 200
	data := must(applicants(n, 21).Derive("period", "floor(id / 10)"))
	byGroup, byTime, last := &spy{}, &spy{}, &spy{}
	run := func(s *spy, split pbnb.Split, sampling table.Sampling) *pbnb.Comparison {
		return must(pbnb.Compare(lending, must(data.Sampled(sampling))).Learner("logit", s).Split(split).Run(t.Context()))
	}
	grouped := run(byGroup, pbnb.Random(0.25), table.Sampling{Clusters: "period"})
	for j := range 4 {
		if rows := byGroup.unseen(j, n); len(rows) != 50 || rows[0]%10 != 0 || rows[9] != rows[0]+9 || slices.Contains(byGroup.fits[j].Columns(), "period") {
			t.Errorf("fold %d by group tests %v, and reads the columns %v", j, rows, byGroup.fits[j].Columns())
		}
	}
	// With equal groups, the clustered error is that of the groups' means.
	means := make([]float64, 20)
	for i := range n {
		means[i/10] += lendingPayoff(data, i, true) / 10
	}
	wantNear(t, "clustered error", grouped.Entries[1].Payoff.SE, stat.StdDev(means, nil)/math.Sqrt(20), 1e-12)
	if got := grouped.Entries[1].Payoff.Clusters; got != 20 {
		t.Errorf("the error rests on %d clusters, want the 20 groups", got)
	}

	if c := run(byTime, pbnb.Random(0.25), table.Sampling{Time: "period"}); c.Rows != 150 || len(byTime.fits) != 3 {
		t.Fatalf("forward in time: %d rows tested by %d fits", c.Rows, len(byTime.fits))
	}
	for j := range 3 {
		if rows := byTime.unseen(j, n); rows[0] != 50*(j+1) || len(rows) != n-rows[0] {
			t.Errorf("fold %d forward in time leaves out %v", j, rows)
		}
	}
	if c := run(last, pbnb.Last(0.1), table.Sampling{}); c.Rows != 20 || len(last.fits) != 1 || last.unseen(0, n)[0] != 180 {
		t.Errorf("the last rows: %d tested by %d fits", c.Rows, len(last.fits))
	}
}

func TestCompareTellsNoiseFromALeadAndIsCached(t *testing.T) {
	b := pbnb.Compare(lending, applicants(600, 22)).Learner("logit", logitFor(lending)).Learner("twin", logitFor(lending).Ridge(1e-3)).
		Learner("error rate", logitFor(verdicts.ZeroOne()))
	reports, dir := 0, t.TempDir()
	options := job.Options{CacheDir: dir, Progress: func(job.Progress) { reports++ }}
	c := must(b.Run(t.Context(), options))
	if !c.Entries[1].Gain.Noise() || c.Entries[3].Gain.Noise() || !strings.Contains(c.Verdict(), "within noise over") {
		t.Errorf("comparison:\n%s", c)
	}
	if gain := must(c.Gain("logit", "always refuse")); gain != c.Entries[0].Payoff {
		t.Errorf("the gain over earning nothing is %v, and the payoff %v", gain, c.Entries[0].Payoff)
	}
	first := reports
	if again := must(b.Run(t.Context(), options)); reports != first || !reflect.DeepEqual(again.Entries, c.Entries) {
		t.Error("the second comparison was computed, or differs")
	}
	if must(b.Seed(1).Run(t.Context(), options)); reports == first {
		t.Error("other folds came from the cache")
	}
}

func TestCompareAndSensitivityRefuseBadInput(t *testing.T) {
	data := applicants(50, 23)
	compare := pbnb.Compare(lending, data)
	one := compare.Learner("a", logitFor(lending))
	errOf := func(_ any, err error) error { return err }
	sweep := pbnb.Sensitivity(func(v float64) pbnb.Learner { return logitFor(verdicts.Cutoff(1, v)) }, data)
	for want, err := range map[string]error{
		"at least one learner": compare.Err(),
		"a name of its own":    one.Learner("a", logitFor(lending)).Err(),
		"learner is nil":       one.Learner("b", (*spy)(nil)).Err(),
		"same folds every":     one.Split(pbnb.Last(0.2)).Repeats(2).Err(),
		"no table":             errOf(pbnb.Compare(lending, nil).Learner("a", &spy{}).Run(t.Context())),
		"the same Outcome":     errOf(one.Learner("b", logitFor(pbnb.Utility().Outcome("status", "bad", "good").ZeroOne())).Run(t.Context())),
		`no entry "b"`:         errOf(must(one.Run(t.Context())).Subgroups("b", "job")),
		"has not seen":         errOf(fitTo(t, logitFor(lending), data).Subgroups(data, "job")),
		"Assumed(":             sweep.Over(0.5).Err(),
		"at c = 2":             sweep.Assumed("c", 0.5).Over(2).Err(),
		"finite values":        sweep.Assumed("c", 0.5).Over(math.NaN()).Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestSubgroupsCountTheHeldOutRows(t *testing.T) {
	data := applicants(500, 24)
	fit := fitTo(t, logitFor(lending).Holdout(pbnb.Random(0.4)), data)
	good, kind := must(lending.Positives(data)), columnOf(data, "job")
	var rows, positives, missed, earned float64
	for i, d := range must(fit.Decide(data)) {
		if fit.Roles[i] == pbnb.Holdout && kind.Text(i) == "none" {
			rows, earned = rows+1, earned+lendingPayoff(data, i, d.Sign > 0)
			if good[i] {
				positives, missed = positives+1, missed+float64(1-d.Sign)/2
			}
		}
	}
	g := must(fit.Subgroups(data, "job")).Groups[1]
	if g.Level != "none" || g.Rows != int(rows) || g.MissRate.Rows != int(positives) || g.FalseAlarmRate.Rows != int(rows-positives) {
		t.Errorf("subgroup %+v, want %g rows of which %g are good", g, rows, positives)
	}
	wantNear(t, "payoff", g.Payoff.Mean, earned/rows, 1e-12)
	wantNear(t, "miss rate", g.MissRate.Share, missed/positives, 1e-12)
	// Wilson's limits are where the score test just rejects.
	for _, p := range []float64{g.MissRate.Lower, g.MissRate.Upper} {
		wantNear(t, "score at a limit", math.Abs(missed/positives-p)/math.Sqrt(p*(1-p)/positives), 1.96, 1e-4)
	}

	var sizes []string
	for _, g := range must(fit.Subgroups(applicants(12, 26), "id")).Groups {
		sizes = append(sizes, fmt.Sprint(g.Level, ": ", g.Rows))
	}
	if want := []string{"0 to 2: 3", "3 to 5: 3", "6 to 8: 3", "9 to 11: 3"}; !slices.Equal(sizes, want) {
		t.Errorf("quartiles of new rows = %q, want %q", sizes, want)
	}
}

func TestSubgroupsByAColumnAddedLaterLeaveOutTheFittedRows(t *testing.T) {
	data := applicants(200, 27)
	// With two columns of few values, every row has many twins.
	for _, data := range []*table.Table{data, must(data.Select("status", "job"))} {
		fit := fitTo(t, pbnb.ML(verdicts.ZeroOne()).Predictors("job").Holdout(pbnb.Random(0.4)), data)
		wider := must(data.Derive("all", "1"))
		g := must(fit.Subgroups(wider, "all")).Groups[0]
		if g.Rows != fit.HeldOut.Rows {
			t.Errorf("%d columns: the subgroup has %d rows, and the holdout %d", len(data.Names()), g.Rows, fit.HeldOut.Rows)
		}
		wantNear(t, "payoff", g.Payoff.Mean, fit.HeldOut.Vote.Payoff, 1e-12)
		if got := must(pbnb.Certify(fit).On(t.Context(), wider)); !reflect.DeepEqual(got.Scores, *fit.HeldOut) {
			t.Errorf("%d columns: Certify scores %+v, and the holdout %+v", len(data.Names()), got.Scores, *fit.HeldOut)
		}
	}
}

func TestSubgroupsClusterAsTheHoldoutDoes(t *testing.T) {
	data := must(must(applicants(200, 28).Derive("branch", "floor(id / 10)")).Derive("all", "1"))
	data = must(data.Sampled(table.Sampling{Clusters: "branch"}))
	fit := fitTo(t, logitFor(lending).Holdout(half), data)
	decisions := must(fit.Decide(data))
	var means []float64
	for from := 0; from < data.Len(); from += 10 {
		mean := 0.0
		for i := from; i < from+10; i++ {
			mean += lendingPayoff(data, i, decisions[i].Sign > 0) / 10
		}
		if fit.Roles[from] == pbnb.Holdout {
			means = append(means, mean)
		}
	}
	wantNear(t, "clustered error", must(fit.Subgroups(data, "all")).Groups[0].Payoff.SE, stat.StdDev(means, nil)/math.Sqrt(10), 1e-12)
}

func TestFewClustersAreWarnedOf(t *testing.T) {
	for size, want := range map[int]bool{40: true, 5: false} {
		data := must(applicants(200, 29).Derive("branch", fmt.Sprintf("floor(id / %d)", size)))
		data = must(data.Sampled(table.Sampling{Clusters: "branch"}))
		c := must(pbnb.Compare(lending, data).Learner("logit", logitFor(lending)).Run(t.Context()))
		if got := strings.Contains(strings.Join(c.Warnings, " "), "only 5 "); got != want {
			t.Errorf("groups of %d: the warnings are %q", size, c.Warnings)
		}
		s := must(pbnb.Sensitivity(func(float64) pbnb.Learner { return logitFor(lending) }, data).
			Assumed("nothing", 1).Over(2).HeldFixed().Run(t.Context()))
		if got := strings.Contains(strings.Join(s.Warnings, " "), "only 5 "); got != want || len(s.Warnings) != len(c.Warnings) {
			t.Errorf("groups of %d: the sweep's warnings are %q, and the comparison's %q", size, s.Warnings, c.Warnings)
		}
	}
}

func TestSensitivityAgreesWithComparisons(t *testing.T) {
	data := applicants(300, 25)
	losing := func(cost float64) pbnb.UtilityBuilder { return verdicts.Payoffs(1, -cost, 0, 0) }
	b := pbnb.Sensitivity(func(cost float64) pbnb.Learner { return logitFor(losing(cost)) }, data).Assumed("cost", 1).Over(6, 0.25).Seed(3)
	sweep, fixedOnly := must(b.Run(t.Context())), must(b.HeldFixed().Run(t.Context()))
	for j, cost := range []float64{0.25, 1, 6} {
		c := must(pbnb.Compare(losing(cost), data).Learner("fixed", logitFor(losing(1))).Learner("refitted", logitFor(losing(cost))).Seed(3).Run(t.Context()))
		want := pbnb.SweepPoint{Value: cost, Always: []pbnb.Estimate{c.Entries[2].Payoff, c.Entries[3].Payoff}, Fixed: c.Entries[0].Payoff}
		if !reflect.DeepEqual(fixedOnly.Points[j], want) {
			t.Errorf("held fixed: %+v, want %+v", fixedOnly.Points[j], want)
		}
		if want.Refitted, want.Gain = &c.Entries[1].Payoff, &c.Entries[1].Gain; !reflect.DeepEqual(sweep.Points[j], want) {
			t.Errorf("refitted: %+v, want %+v", sweep.Points[j], want)
		}
	}
	if gain := sweep.Points[2].Gain; !(gain.Mean > 0) || gain.Noise() {
		t.Errorf("refitting for a sixfold cost gains %v", gain)
	}
}
