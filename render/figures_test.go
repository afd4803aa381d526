package render

import (
	"bytes"
	"context"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// wedge has the outcome "yes" exactly where 2u − v − w > 0, for u, v, w in (0, 1).
func wedge(t testing.TB, rows int) *table.Table {
	rng := rand.New(rand.NewPCG(1, 1))
	u, v, w, y := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]string, rows)
	for i := range y {
		u[i], v[i], w[i], y[i] = rng.Float64(), rng.Float64(), rng.Float64(), "no"
		if 2*u[i]-v[i]-w[i] > 0 {
			y[i] = "yes"
		}
	}
	data, err := table.New(table.Numbers("u", u), table.Numbers("v", v), table.Numbers("w", w), table.Categories("y", y))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var (
	wedgeUtility = pbnb.Utility().Outcome("y", "yes", "no").Actions("go", "stay").Payoffs(1, -3, 0, 0)
	wedgeOnce    sync.Once
	wedgeResult  *pbnb.Fit
)

func wedgeFit(t *testing.T) *pbnb.Fit {
	wedgeOnce.Do(func() {
		model := pbnb.Gibbs(wedgeUtility).Prior(pbnb.Prior().Degrees(0, 1)).Particles(128).Ladder(pbnb.Ladder().Geometric(40, 1, 600))
		wedgeResult, _ = model.Holdout(pbnb.Random(0.3)).Seed(42).Fit(context.Background(), wedge(t, 800))
	})
	if wedgeResult == nil {
		t.Fatal("the fit failed")
	}
	return wedgeResult
}

// A grid's cases are made up in Go, and repeat one value, which may be a rare level.
func TestBoundaryTakesItsCasesAsFinished(t *testing.T) {
	offices := append(slices.Repeat([]string{"north", "south", "south"}, 33), "rare")
	data, err := wedge(t, 100).With(table.Categories("office", offices))
	if err == nil {
		data, err = data.Derive("u", "2 * u")
	}
	if err != nil {
		t.Fatal(err)
	}
	fit, err := pbnb.ML(wedgeUtility).Ridge(1).Fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	if err := Boundary(fit, "u", "v").Holding("office", "rare").Err(); err != nil {
		t.Error(err)
	}
}

func TestBoundaryLiesWhereTheTruthDoes(t *testing.T) {
	base := Boundary(wedgeFit(t), "u", "v")
	for w, f := range map[float64]BoundaryFigure{0.5: base.Holding("w", 0.5), 0.1: base.Holding("w", 0.1)} {
		panel := f.made().chart.Panels[0]
		heat := panel.Slider.Frames[panel.Slider.Start].Marks[0].(chart.Heat)
		for k, share := range heat.Z {
			u, v := heat.X[k%len(heat.X)], heat.Y[k/len(heat.X)]
			if margin := 2*u - v - w; math.IsNaN(share) || math.Abs(margin) > 0.15 && share > 0.5 != (margin > 0) {
				t.Fatalf("at u = %g, v = %g, w = %g the share is %g", u, v, w, share)
			}
		}
		yes, no := panel.Marks[0].(chart.Points), panel.Marks[1].(chart.Points)
		if yes.Name != "y = yes" || !(slices.Min(yes.X) >= slices.Min(no.X)) || len(yes.X)+len(no.X) != 800 {
			t.Errorf("the %d points named %q are not the rows with that outcome", len(yes.X), yes.Name)
		}
	}
	if caption := base.Holding("w", 0.1).Caption(); !strings.Contains(caption, "w = 0.1.") || !strings.Contains(caption, "not the probability that y is yes") {
		t.Errorf("caption: %s", caption)
	}
}

func TestTheBoundaryOfOneVoterIsWithinAPixelOfTheTruth(t *testing.T) {
	panel := Boundary(wedgeFit(t), "u", "v").Holding("w", 0.5).Truth("2*u - v > 0.4").made().chart.Panels[0]
	heat := panel.Marks[2].(chart.Heat)
	if !heat.Sharp || len(heat.Z) != len(heat.X)*len(heat.Y) {
		t.Fatalf("%d shares on a grid of %d by %d", len(heat.Z), len(heat.X), len(heat.Y))
	}
	for k, share := range heat.Z {
		u, v := heat.X[k%len(heat.X)], heat.Y[k/len(heat.X)]
		if margin := 2*u - v - 0.4; math.IsNaN(share) || math.Abs(margin) > 0.003 && share > 0.5 != (margin > 0) {
			t.Fatalf("at u = %g, v = %g the share is %g", u, v, share)
		}
	}
}

func TestBoundaryAlongOneColumnShowsTheCutoff(t *testing.T) {
	cutoff := Boundary(wedgeFit(t), "u").Holding("w", 0.5).made().chart.Panels[1].Marks[0].(chart.Line)
	if slices.Min(cutoff.Y) != 0.75 || slices.Max(cutoff.Y) != 0.75 {
		t.Errorf("c(x) = %v, want 3/(1+3)", cutoff.Y)
	}
}

func TestWeightsShowTheFitsOwnNumbers(t *testing.T) {
	fit := wedgeFit(t)
	panels := Weights(fit).chart.Panels[3:] // After the curves of u, v and w.
	bars := panels[0].Marks[0].(chart.Bars).Series
	if bars[0].Values[1] != 0.5 || !(bars[1].Values[1] >= 0.99) {
		t.Errorf("the linear class has prior %g and posterior %g", bars[0].Values[1], bars[1].Values[1])
	}
	path := panels[1].Marks[1].(chart.Line)
	for _, rung := range fit.Posterior.Rungs {
		if got := path.Y[slices.Index(path.X, rung.Lambda)]; !(math.Abs(got-rung.ClassWeights[1]) <= 1e-3) {
			t.Errorf("at λ = %g the path has weight %g, and the rung %g", rung.Lambda, got, rung.ClassWeights[1])
		}
	}
	names, rows := panels[2].Y.Categories, panels[2].Marks[1].(chart.Intervals).Rows
	if u, v := rows[slices.Index(names, "u")], rows[slices.Index(names, "v")]; !(u.Low > 0) || !(v.High < 0) {
		t.Errorf("u has %+v and v %+v", u, v)
	}
}

func TestBoundsSayWhatIsNotBeatenAndWhatIsIndicative(t *testing.T) {
	if caption := Bounds(wedgeFit(t)).Caption(); strings.Contains(caption, "does not") || strings.Contains(caption, "Indicative") {
		t.Errorf("a clear, rigorous win is doubted: %s", caption)
	}
	noise, err := pbnb.Gibbs(wedgeUtility).Predictors("w").Prior(pbnb.Prior()).Particles(16).Holdout(pbnb.Random(0.3)).Preparation(0).Fit(context.Background(), wedge(t, 40))
	if err != nil {
		t.Fatal(err)
	}
	if lead := Bounds(noise); len(lead.chart.Panels) != 1 || !slices.Equal(lead.chart.Panels[0].Y.Categories, []string{"the rule, on held-out rows"}) || !strings.Contains(lead.Caption(), "does not show") {
		t.Errorf("want the one guarantee, got %q: %s", lead.chart.Panels[0].Y.Categories, lead.Caption())
	}
	f := AllBounds(noise)
	for _, want := range []string{"does not show that the rule beats the better constant rule", "does not beat the constant rule “always stay”", "Indicative: "} {
		if !strings.Contains(f.Caption(), want) {
			t.Errorf("%q is missing from: %s", want, f.Caption())
		}
	}
	regrets := f.chart.Panels[1]
	for _, m := range regrets.Marks {
		if intervals, ok := m.(chart.Intervals); ok {
			for _, row := range intervals.Rows {
				if name := regrets.Y.Categories[int(row.At)]; intervals.Indicative == strings.Contains(name, "betting") {
					t.Errorf("%s is drawn with Indicative = %t", name, intervals.Indicative)
				}
			}
		}
	}
}

func TestLimitsAreRoundedOutwards(t *testing.T) {
	for want, c := range map[string]bound.Certificate{
		"12.3 to 12.4":        {Lower: new(12.39), Upper: new(12.391)},
		"−0.124 to 0.1":       {Lower: new(-0.1231), Upper: new(0.1)},
		"at most 12,346":      {Upper: new(12345.01)},
		"1.23e−12 to 1.24e12": {Lower: new(1.239e-12), Upper: new(1.231e12)},
		"at least 0":          {Lower: new(0.0)},
		"empty":               {Lower: new(2.0), Upper: new(1.0)},
		"99.9 to 100":         {Lower: new(99.99), Upper: new(99.99)},
		"at most ∞":           {Upper: new(math.Inf(1))},
	} {
		if got := limits(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMistakesAreCarriedShownAndReturned(t *testing.T) {
	fit := wedgeFit(t)
	var none *pbnb.Fit
	for _, c := range []struct {
		item Item
		want string
	}{
		{Weights(nil), "no fit"}, {Sampler(&pbnb.Fit{}), "no fit"}, {Boundary(nil, "u"), "no fit"}, {Earnings(nil), "no fit"}, {Coefficients(nil), "no fit"},
		{Bounds(nil), "no result"}, {Bounds(none), "no result"}, {Bounds(&pbnb.Fit{}), "no certificates"}, {Certificates(List{}), "no certificates"},
		{Figure{}, "empty"}, {BoundaryFigure{}, "empty"}, {BoundaryFigure{}.Truth("u"), "no fit"}, {Table{}, "no columns"}, {Rows(nil), "no columns"}, {Columns(nil), "no columns"},
		{Calibration(nil), "no result"}, {ProfitCurve(nil), "no result"}, {Describe(&pbnb.Ranking{}), "no result"},
		{Describe(none), "nil *pbnb.Fit"}, {Describe(&pbnb.Rule{}), "empty"}, {Describe(pbnb.Ladder().Rungs(2, 1)), "must rise"},
		{Describe(pbnb.Prior().Normal(-1)), "Normal(-1)"}, {Describe(pbnb.Gibbs(wedgeUtility).Particles(0)), "Particles(0)"},
		{Describe(wedgeUtility.Payoffs(-1, 3, 0, 0)), "swapped"}, {Payoffs(wedgeUtility.Payoffs("z", -1, 0, 0), fit.Sample), `"z"`},
		{Boundary(fit), "want one column"}, {Boundary(fit, "u", "u"), "two different"}, {Boundary(fit, "u", "height"), `no column`}, {Boundary(fit, "y"), "is the outcome"},
		{Boundary(fit, "u").Holding("u", 1), "on an axis"}, {Boundary(fit, "u").Holding("v", "high"), "want a finite number"},
		{Boundary(fit, "u").Against("none", nil), `Against("none")`}, {Boundary(fit, "u").Truth("u +"), `Truth("u +")`}, {Weights(fit).Panels(9), "from 1 to 7"},
	} {
		err := c.item.Err()
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
			continue
		}
		if !strings.Contains(c.item.HTML(), "pbnb-error") || !strings.HasPrefix(c.item.String(), "Error: ") {
			t.Errorf("%v is not shown as an error", err)
		}
		path := filepath.Join(t.TempDir(), "report.html")
		if err := Report(c.item).Save(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Save returned %v, want %q", err, c.want)
		}
	}
}

func TestSaveWritesEachFormatAndKeepsTheOldFileOnFailure(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "folder")
	f := Bounds(wedgeFit(t)).Panels(1)
	for name, start := range map[string]string{"a.svg": "<?xml", "a.PDF": "%PDF-", "a.png": "\x89PNG", "a.html": "<!DOCTYPE html>"} {
		path := filepath.Join(folder, name)
		if err := f.Save(path); err != nil {
			t.Fatal(err)
		}
		if Weights(nil).Save(path) == nil {
			t.Error("a figure with an error was saved")
		}
		data, _ := os.ReadFile(path)
		if !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s starts with %.20q", name, data)
		}
		if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width != 1950 {
			t.Errorf("the PNG is %d dots wide", size.Width)
		}
	}
	for _, name := range []string{"a.jpg", "a", "a.svg/b.svg"} {
		if err := f.Save(filepath.Join(folder, name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("Save(%q) returned %v", name, err)
		}
	}
	if files, _ := os.ReadDir(folder); len(files) != 4 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestReportRecordsItsOriginOnceAndRepeatsExactly(t *testing.T) {
	fit := wedgeFit(t)
	var first, second strings.Builder
	for _, b := range []*strings.Builder{&first, &second} {
		if err := FitReport(fit).Write(b); err != nil {
			t.Fatal(err)
		}
	}
	if first.String() != second.String() {
		t.Error("two reports of one fit differ")
	}
	for want, times := range map[string]int{wedge(t, 800).Fingerprint(): 1, ">42</td>": 1, "Geometric(40, 1, 600)": 1, "pbnb version": 1, "Apache ECharts": 1, `class="pbnb-picture"`: 5} {
		if got := strings.Count(first.String(), want); got != times {
			t.Errorf("%q appears %d times, want %d", want, got, times)
		}
	}
}

func TestAMillionRowsGiveASmallFigure(t *testing.T) {
	if os.Getenv("PBNB_LONG") == "" {
		t.Skip("set PBNB_LONG=1 to fit a million rows")
	}
	fit, err := pbnb.Gibbs(wedgeUtility).Prior(pbnb.Prior()).Particles(32).Ladder(pbnb.Ladder().Geometric(12, 1, 200)).Holdout(pbnb.Random(0.3)).Fit(context.Background(), wedge(t, 1_000_000))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []Figure{Boundary(fit, "u", "v").Figure, Weights(fit), Bounds(fit), Sampler(fit)} {
		size := len(f.HTML()) + len(f.Preview())*4/3
		t.Logf("%d bytes: %s", size, f)
		if f.Err() != nil || size > 500_000 {
			t.Errorf("%d bytes, error %v", size, f.Err())
		}
	}
}
