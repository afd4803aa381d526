package render_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
	"github.com/pbnb/pbnb/render/internal/gallery"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// cellsOf returns a table's CSV, with the header first.
func cellsOf(t *testing.T, item render.Table) [][]string {
	t.Helper()
	return sure(csv.NewReader(bytes.NewReader(written(t, item, "csv"))).ReadAll())
}

func near(cell string, want float64) bool {
	got, err := strconv.ParseFloat(cell, 64)
	return err == nil && math.Abs(got-want) < 1e-9
}

func says(t *testing.T, item fmt.Stringer, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(item.String(), want) {
			t.Errorf("there is no %q in:\n%s", want, item)
		}
	}
}

func neverSays(t *testing.T, item fmt.Stringer, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(item.String(), text) {
			t.Errorf("there is %q in:\n%s", text, item)
		}
	}
}

func TestDisagreementsAddUpToTheHeadline(t *testing.T) {
	fit := gallery.Constrained()
	later := sure(pbnb.Certify(fit).On(t.Context(), gallery.Applicants(2)))
	for _, result := range []bound.Certified{fit, later} {
		rows := cellsOf(t, render.Disagreements(result))
		if total, gain := rows[len(rows)-1], result.Certificates()[0]; !near(total[6], gain.Estimate) {
			t.Errorf("the total is %q, and the gain over %s is %g", total, gain.Baseline, gain.Estimate)
		}
		says(t, render.Describe(result), "and the incumbent disagree", "\nConstraints\n", "certified to beat the incumbent")
	}
	first, row := fit.HeldOut.Disagreements[0], cellsOf(t, render.Disagreements(fit))[1]
	if row[0] != first.Rule || row[1] != first.Incumbent || !near(row[4], first.RulePayoff) || !near(row[5], first.IncumbentPayoff) {
		t.Errorf("got %q for %+v", row, first)
	}
	earned := cellsOf(t, render.Earnings(fit))
	if len(earned) != 6 || earned[5][0] != "the incumbent" || !near(earned[1][4], fit.Headlines()[0].Estimate) {
		t.Errorf("the earnings are %q", earned)
	}
	says(t, render.Describe(fit), "A rule to grant, refuse or refer", "calibration rows", "“refer” to ")
	var page strings.Builder
	if err := render.FitReport(fit).Write(&page); err != nil || strings.Count(page.String(), "data fingerprint") != 1 {
		t.Errorf("the report does not list the fit just once: %v", err)
	}
}

func TestConstraintsGiveEachItsOwnCertificateAndPrice(t *testing.T) {
	fit := gallery.Policy(gallery.Referring.Budget(0.3).BudgetOn("refer", 0.07).MinRecall(0.2), "score")
	rows := cellsOf(t, render.Constraints(fit))
	for k, limit := range []float64{0.3, 0.07, 0.2} {
		row, cost := rows[1+k], fit.Prices[k].Cost
		if !near(row[1], limit) || !near(row[2], fit.Headlines()[1+k].Estimate) || !near(row[3], limit) ||
			row[4] != "yes" || !near(row[5], cost.Mean) || !near(row[6], cost.SE) {
			t.Errorf("got %q for a limit of %g and a price of %+v", row, limit, cost)
		}
	}
	neverSays(t, render.Constraints(fit), "7.01%")
	texts := svgText(t, written(t, render.AllBounds(fit), "svg"))
	for _, want := range []string{"The budget on grant", "The budget on refer", "must be at most 7%", "must be at least 20%", "at least 20%"} {
		if !slices.Contains(texts, want) {
			t.Errorf("the bounds have no %q among %q", want, texts)
		}
	}

	// In a batch of high scores the rule grants far more than its budget.
	busy := sure(pbnb.Certify(fit).On(t.Context(), sure(gallery.Applicants(2).Filter("score > 0.6"))))
	if rows := cellsOf(t, render.Constraints(busy)); len(rows[0]) != 5 || rows[1][4] != "no" || rows[3][4] != "yes" {
		t.Errorf("got %q", rows)
	}
	says(t, render.Bounds(busy), "does not show that the rule keeps to the budget on grant", "certified to keep to the least recall")
	neverSays(t, render.Bounds(busy), "all together")

	unheld := sure(pbnb.Gibbs(gallery.Granting.Budget(0.3)).Predictors("score").Particles(16).NoHoldout().Fit(t.Context(), gallery.Applicants(1)))
	says(t, render.Constraints(unheld), "No constraint is certified", "from the calibration rows")
}

func TestTheNewTablesSayWhereTheyDoNotApply(t *testing.T) {
	plain := gallery.Policy(gallery.Granting, "score")
	for _, c := range []struct {
		table render.Table
		want  string
	}{
		{render.Disagreements(plain), "there is no incumbent"},
		{render.Disagreements(gallery.Constrained().Rule), "*pbnb.Rule has no scores"},
		{render.Disagreements(nil), "there is no result"},
		{render.Disagreements((*pbnb.Fit)(nil)), "there is no result"},
		{render.Disagreements(&pbnb.Certification{}), "there is no result"},
		{render.Constraints(plain), "there are none"},
		{render.Constraints(render.List{}), "there are none"},
		{render.Constraints(&pbnb.Certification{}), "there are none"},
		{render.Constraints(nil), "there is no result"},
		{render.Constraints(&pbnb.Fit{}), "there is no result"},
	} {
		if err := c.table.Err(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	neverSays(t, render.Describe(plain), "incumbent", "Constraints")
}

func TestBoundaryHasARegionForEachAction(t *testing.T) {
	plane := render.Boundary(gallery.Constrained(), "score", "tenure")
	texts := svgText(t, written(t, plane, "svg"))
	for _, action := range []string{"grant", "refuse", "refer"} {
		if !slices.Contains(texts, action) {
			t.Errorf("the key has no %q: %q", action, texts)
		}
	}
	says(t, plane, "There is no vote")
	neverSays(t, plane, "undecided", "vote share", "No case in view")
	says(t, render.Boundary(gallery.Constrained(), "score", "region"), "does not read region")
	says(t, render.Boundary(gallery.Constrained(), "tenure").Holding("score", 1), "No case in view is sure to get “refer”")
}

func TestBoundaryPaintsNoTurnTaking(t *testing.T) {
	// The middle band ties, so its cases take turns. Along score nothing changes, and so the
	// figure must be the same whether or not they are drawn by a key.
	tied := gallery.Referring.BudgetOn("refer", 0.15)
	var pictures [][]byte
	for _, utility := range []pbnb.UtilityBuilder{tied, tied.DrawBy("tenure")} {
		slice := render.Boundary(gallery.Policy(utility, "band"), "band", "score").Holding("tenure", 0.5)
		pictures = append(pictures, written(t, slice, "svg"))
	}
	if texts := svgText(t, pictures[0]); !slices.Contains(texts, "refuse or refer, by chance") || slices.Contains(texts, "refer") {
		t.Errorf("the key is wrong: %q", texts)
	}
	if !bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the figure depends on how the tied cases are drawn")
	}

	// Of two actions, the top band gets the first with a chance below one half.
	fit := gallery.Policy(gallery.Granting.Budget(0.2), "band")
	chance := sure(fit.Decide(sure(gallery.Applicants(1).Filter(`band == "3 high"`))))[0].VoteShare
	says(t, render.Boundary(fit, "band"), fmt.Sprintf("The chance for grant runs from 0%% to %.1f%%", 100*chance), "is likelier to say")
}

func TestAGapIsSaidToReadTheGroup(t *testing.T) {
	fit := gallery.Policy(gallery.Granting.MaxGap("region", 0.15), "score")
	says(t, render.Describe(fit.Rule), "To limit the gap by region it reads each case's group")
	says(t, render.Boundary(fit, "score"), "This figure mixes them")
	says(t, render.Boundary(fit, "score").Holding("region", "south"), "that of the group held fixed", "region = south")
}

func TestSubgroupsShowGapsAndRatios(t *testing.T) {
	fit := gallery.Policy(gallery.Granting, "score")
	b := sure(fit.Subgroups(gallery.Applicants(2), "region"))
	other := b.Groups[1]
	rows := cellsOf(t, render.Subgroups(b))
	if row := rows[2][11:]; rows[1][11] != "" || !near(row[0], other.Gap.Estimate) || !near(row[2], other.Ratio.Estimate) {
		t.Errorf("got %q for %v and %v", rows, other.Gap, other.Ratio)
	}
	ratio := fmt.Sprintf("%.2f to %.2f", math.Floor(100*other.Ratio.Lower)/100, math.Ceil(100*other.Ratio.Upper)/100)
	says(t, render.Subgroups(b), ratio, "less that of “north”", "are rigorous", "the largest gap between", "the least ratio between")
	says(t, render.Subgroups(sure(fit.Subgroups(gallery.Applicants(2), "score"))), "are indicative", "cut at the quartiles")
	other.Ratio.Upper = math.Inf(1)
	says(t, render.Subgroups(b), " or more")
}

func TestAFurtherActionIsNotTakenForUndecided(t *testing.T) {
	// At a score of 0.6 the chance is about 58%, where a referral pays best.
	fit := gallery.Policy(gallery.Referring, "score")
	reasons := sure(fit.Reasons(sure(table.New(table.Numbers("score", []float64{0.6})))))[0]
	for _, item := range []render.Item{render.Reasons(reasons), render.ReasonsTable(reasons)} {
		says(t, item, "where refer pays best")
		neverSays(t, item, "undecided", "close call", "speaks for")
	}
	says(t, render.Payoffs(gallery.Referring, nil), "to refer", "To grant pays best", "c = 80%")

	capped := gallery.Policy(gallery.Granting.Also("refer", "75 * (1 + tenure)", -50), "score")
	says(t, render.Describe(render.FitReport(capped)), "for “refuse” and ", " for “refer”. Beyond them")
}

func TestSensitivityHasEveryRival(t *testing.T) {
	model := func(loss float64) pbnb.Learner {
		return pbnb.ML(gallery.Granting.Also("refer", 75, -loss).Against("tenure > 0.3")).Predictors("score")
	}
	sweep := sure(pbnb.Sensitivity(model, gallery.Applicants(1)).Assumed("loss", 50).Over(80).HeldFixed().Run(t.Context()))
	rows := cellsOf(t, render.SensitivityTable(sweep))
	if rows[0][4] != "the incumbent" || !near(rows[2][3], sweep.Points[1].Always[2].Mean) || !near(rows[2][5], sweep.Points[1].Fixed.Mean) {
		t.Errorf("got %q", rows)
	}
	if texts := svgText(t, written(t, render.Sensitivity(sweep), "svg")); !slices.Contains(texts, "the incumbent") {
		t.Errorf("the key lacks the incumbent: %q", texts)
	}
}
