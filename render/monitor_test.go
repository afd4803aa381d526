package render

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// followed returns a backtest from the 25th month, and a certification, of five firms over 60 months
// from January 1971. The months are spelt by a format of their year and number.
func followed(t *testing.T, format string, sampling table.Sampling) (backtest, certified *pbnb.Certification) {
	t.Helper()
	rng, text := rand.New(rand.NewPCG(4, 29)), "month,firm,x,acts,y\n"
	for i := range 300 {
		x := rng.NormFloat64()
		text += fmt.Sprintf(format+",f%d,%g,%t,%t\n", 1971+i/60, 1+i/5%12, i%5, x, x > 0, x+rng.NormFloat64() > 0)
	}
	data, err := table.Parse(strings.NewReader(text))
	if err == nil {
		data, err = data.Sampled(sampling)
	}
	betting := pbnb.Utility().Outcome("y", "true", "false").Payoffs(1, -1, 0, 0)
	if err == nil {
		backtest, err = pbnb.Backtest(pbnb.ML(betting).Predictors("x"), data).From(fmt.Sprintf(format, 1973, 1)).Every(12).Run(t.Context())
	}
	if err == nil {
		certified, err = pbnb.Certify(pbnb.DecisionsIn("acts")).Utility(betting).Unseen().On(t.Context(), data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return backtest, certified
}

func TestARecordIsDrawnAgainstItsTimes(t *testing.T) {
	days := []float64{1096, 1461, 1826} // From 1970 to the starts of 1973, 1974 and 1975.
	for format, want := range map[string][]float64{"%d-%02d-01": days, "%d%02d": days, "%d%03d": {1973001, 1974001, 1975001}} {
		backtest, certified := followed(t, format, table.Sampling{Time: "month"})
		panel := Backtest(backtest).chart.Panels[0]
		rug := panel.Marks[3].(chart.Rug)
		if !slices.Equal(rug.X, want) || panel.X.Dates != (want[0] == days[0]) || panel.X.Title != "month" {
			t.Errorf("%s: the refits are at %v, along %+v", format, rug.X, panel.X)
		}
		if evidence := Monitor(certified).chart.Panels[1].Marks[0].(chart.Line); evidence.X[24] != want[0] {
			t.Errorf("%s: the 25th month is at %g", format, evidence.X[24])
		}
	}
}

func TestAFigureEndsAtTheHeadlineAndACaveatIsSaidOnce(t *testing.T) {
	for _, clusters := range []string{"month", "firm"} {
		backtest, certified := followed(t, "%d-%02d-01", table.Sampling{Time: "month", Clusters: clusters, MaxCluster: 60})
		for _, result := range []*pbnb.Certification{backtest, certified} {
			headline, drawn := result.Certificates()[0], Monitor(result).chart
			gains, end := drawn.Panels[0].Marks[0].(chart.Line).Y, math.NaN()
			switch limit := drawn.Panels[0].Marks[1].(type) {
			case chart.Line:
				end = limit.Y[len(limit.Y)-1]
			case chart.Intervals:
				end = limit.Rows[0].Low
			}
			if !(math.Abs(end-*headline.Lower)+math.Abs(gains[len(gains)-1]-headline.Estimate) < 1e-12) ||
				strings.Contains(drawn.Caption, "hold together") != (clusters == "month") {
				t.Errorf("by %s: the limit ends at %g under %q, and the headline is %s", clusters, end, drawn.Caption, headline)
			}
			printed, err := json.Marshal(result.Monitor)
			if err != nil || strings.Contains(string(printed), `"lower":null`) != (clusters == "firm") {
				t.Errorf("by %s: got %s, %v", clusters, printed, err)
			}
			for _, text := range []string{result.String(), Describe(result).HTML(), Monitor(result).HTML()} {
				if said := strings.Count(text, "No theorem covers"); said != map[string]int{"firm": 1}[clusters] {
					t.Errorf("by %s: the caveat stands %d times in %.200s", clusters, said, text)
				}
			}
		}
	}
}
