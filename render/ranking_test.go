package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/render/internal/chart"
)

func TestRankingFiguresShowTheResultsOwnNumbers(t *testing.T) {
	r := &pbnb.Ranking{
		Bins:  []pbnb.CalibrationBin{{Forecast: 0.3, Observed: pbnb.Rate{Rows: 9, Share: 0.4, Lower: 0.1, Upper: 0.8}}},
		Brier: 0.125, ConstantBrier: 0.24, Utility: wedgeUtility, Warnings: []string{"A doubt."},
		Curve:  []pbnb.Score{{Payoff: 1}, {Payoff: 5, ActionRate: 0.5}, {Payoff: -2, ActionRate: 1}},
		Scores: pbnb.Scores{Rows: 9, Vote: pbnb.Score{Payoff: 4, ActionRate: 0.6}, Always: [2]pbnb.Score{{Payoff: -2}, {Payoff: 1}}},
	}
	calibration, profit := Calibration(r), ProfitCurve(r)
	if got := calibration.chart.Panels[0].Marks[1].(chart.Intervals).Rows; !slices.Equal(got, []chart.Interval{{At: 0.3, Estimate: 0.4, Low: 0.1, High: 0.8}}) {
		t.Errorf("the bins are drawn as %+v", got)
	}
	marks := profit.chart.Panels[0].Marks
	curve, random, own := marks[0].(chart.Line), marks[1].(chart.Line), marks[2].(chart.Points)
	if got := slices.Concat(curve.X, curve.Y, random.X, random.Y, own.X, own.Y); !slices.Equal(got, []float64{0, 0.5, 1, 1, 5, -2, 0, 1, 1, -2, 0.6, 4}) {
		t.Errorf("the curve, the line and the point are drawn as %v", got)
	}
	for want, text := range map[string]string{"0.125, against 0.24": calibration.Caption(), "not certificates": calibration.Caption(), "flatters it. A doubt.": profit.Caption()} {
		if !strings.Contains(text, want) {
			t.Errorf("%q lacks %q", text, want)
		}
	}
	if card := Describe(r).String(); strings.Count(card, "[Figure]") != 2 || strings.Count(card, "A doubt.") != 1 {
		t.Errorf("want two figures and one warning:\n%s", card)
	}
}
