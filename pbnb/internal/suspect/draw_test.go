package suspect

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A drawing gives a row's chance of each arm, from a column that is uniform on [0, 1].
type drawing struct {
	chances func(x float64) []float64
	// Rows come in clusters of this size, which share their arm and their columns.
	cluster int
	// weighted rows of the first arm are kept one time in five, as if it raised a reward that was undersampled.
	weighted bool
	// spread is the deviation of the logarithms of weights that have nothing to do with the arm.
	spread float64
}

var honestDrawings = map[string]drawing{
	"halves":         {chances: func(float64) []float64 { return []float64{0.5, 0.5} }},
	"lopsided":       {chances: func(float64) []float64 { return []float64{0.03, 0.97} }},
	"varying":        {chances: func(x float64) []float64 { return []float64{0.05 + 0.9*x, 0.95 - 0.9*x} }},
	"three arms":     {chances: func(float64) []float64 { return []float64{0.2, 0.5, 0.3} }},
	"clusters":       {chances: func(float64) []float64 { return []float64{0.5, 0.5} }, cluster: 5},
	"weights":        {chances: func(float64) []float64 { return []float64{0.5, 0.5} }, weighted: true},
	"rare and heavy": {chances: func(float64) []float64 { return []float64{0.1, 0.9} }, weighted: true},
	"spread weights": {chances: func(float64) []float64 { return []float64{0.2, 0.8} }, spread: 1},
}

// imbalances draws a trial of 600 rows, and tests it against the stated chances.
func (d drawing) imbalances(stated func(x float64) []float64, rng *rand.Rand) []Imbalance {
	draws := Draws{Chances: make([][]float64, len(stated(0)))}
	var (
		design    sampling.Design
		xs, gaps  []float64
		districts []string
	)
	for unit := 0.0; len(xs) < 600; unit++ {
		x, gap, district := rng.Float64(), math.Sqrt(rng.NormFloat64()), fmt.Sprint("d", rng.IntN(60))
		arm, u := 0, rng.Float64()
		for ; u >= d.chances(x)[arm]; arm++ {
			u -= d.chances(x)[arm]
		}
		weight := 1.0
		if d.weighted && arm == 0 {
			weight = 5
		}
		for k := 0; k < max(d.cluster, 1) && rng.Float64()*weight < 1; k++ {
			xs, gaps, districts = append(xs, x), append(gaps, gap), append(districts, district)
			draws.Arms, design.Weights = append(draws.Arms, arm), append(design.Weights, weight*math.Exp(d.spread*rng.NormFloat64()))
			design.Clusters = append(design.Clusters, unit)
			for a, chance := range stated(x) {
				draws.Chances[a] = append(draws.Chances[a], chance)
			}
		}
	}
	draws.Rows = sampling.All(len(xs))
	columns := []*table.Column{table.Numbers("gap", gaps), table.Categories("district", districts), table.Numbers("x", xs)}
	return draws.Independent(design).Imbalances(columns)
}

func TestHonestTrialsSeldomRaiseTheAlarm(t *testing.T) {
	runs, err := strconv.Atoi(os.Getenv("PBNB_COVERAGE"))
	if err != nil {
		runs = 100
	}
	for name, d := range honestDrawings {
		alarms, rng := 0, rand.New(rand.NewPCG(uint64(runs), 33))
		for range runs {
			if len(d.imbalances(d.chances, rng)) > 0 {
				alarms++
			}
		}
		if t.Logf("%s: %d alarms in %d runs", name, alarms, runs); float64(alarms) >= 0.002*float64(runs) {
			t.Error("that is 0.2% or more")
		}
	}
}

func TestAnImbalanceNamesItsCell(t *testing.T) {
	halves, rng := honestDrawings["halves"].chances, rand.New(rand.NewPCG(1, 34))
	stepped := drawing{chances: func(x float64) []float64 {
		if x > 0.8 {
			return []float64{0.95, 0.05}
		}
		return []float64{0.39, 0.61}
	}}
	found := stepped.imbalances(halves, rng)
	if len(found) != 1 || found[0].Column != "x" || found[0].Arm != 0 || found[0].Rows != 120 || found[0].Share < 0.85 || found[0].Stated != 0.5 {
		t.Errorf("with the top fifth of x treated, it finds %+v", found)
	}
	for name, d := range honestDrawings {
		wrong := func(x float64) []float64 { // The first two arms are stated as 0.75 and 0.25 of their sum.
			chances := d.chances(x)
			chances[0], chances[1] = 0.75*(chances[0]+chances[1]), 0.25*(chances[0]+chances[1])
			return chances
		}
		if found := d.imbalances(wrong, rng); len(found) != 1 || found[0].Column != "" || found[0].Arm != 1 {
			t.Errorf("%s, with a wrong propensity: %+v", name, found)
		}
	}
}
