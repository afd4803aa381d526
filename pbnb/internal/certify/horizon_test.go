package certify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

func TestOneLookUnderAHorizonMatchesTheFormula(t *testing.T) {
	const horizon, bet = 3, 0.1
	gains, cost, wealth := referenceGains(), -horizon*math.Log(0.05), 0.0
	for _, g := range gains {
		wealth += math.Log1p(bet * g)
	}
	got := limitAtOneLook(gains, horizon, 5, 2*cost/(200*bet*bet), 0.05)
	if want := math.Expm1((wealth-cost)/200) / bet; !(math.Abs(got-want) < 1e-9) {
		t.Errorf("the limit is %.9f, want %.9f", got, want)
	}
	for h, each := range map[int]float64{1: 0, 2: math.Ln2, 3: 1, 12: 1} {
		if got, want := costAtAllLooks(h, 0.05), float64(h)*(math.Log(20)+each); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("all looks cost %g at a horizon of %d, want %g", got, h, want)
		}
	}
}

// Fair coins are tossed once in h periods, and repeat until then, which is all the dependence that a horizon
// allows. The periods have from 1 to 4 rows, so the gamblers' counts differ. The control ignores the horizon.
func TestCoverageUnderAHorizon(t *testing.T) {
	const runs, delta, horizon = 200, 0.05, 6
	random, failures := rand.New(rand.NewPCG(3, 29)), map[int][3]float64{}
	for range runs {
		var periods [][]float64
		for range 12 {
			tosses := coin.draw(4, random)
			for turn := range horizon {
				periods = append(periods, tosses[:min(turn+1, 4)])
			}
		}
		for _, h := range []int{1, horizon} {
			failed := failures[h]
			failed[0] += arith.Indicator(limitAtOneLook(slices.Concat(periods...), h, 1, 1, delta) > 0) / runs
			failed[1] += arith.Indicator(slices.Max(runningLimits(periods, h, 1, delta)) > 0) / runs
			failed[2] += arith.Indicator(slices.Max(evidenceOfFall(periods, h, 0, 1)) >= 1/delta) / runs
			failures[h] = failed
		}
	}
	for k, name := range []string{"one look", "all looks", "the alarm"} {
		if failures[horizon][k] > delta || failures[1][k] < 2*delta {
			t.Errorf("%s fails in %.3f of the runs, and in %.3f if the horizon is ignored", name, failures[horizon][k], failures[1][k])
		}
	}
}

func TestAnAlarmUnderAHorizonRingsAfterAFall(t *testing.T) {
	const horizon, fall = 4, 100
	g := Guarantee{Conditions: Conditions{Confidence: 0.95, MaxRegret: 1}}
	g.Design.Stated = table.Sampling{Time: "t", Horizon: horizon}
	gains := slices.Concat(slices.Repeat([]float64{1}, fall), slices.Repeat([]float64{-1}, 200))
	for t := range gains {
		g.Design.Times = append(g.Design.Times, float64(t))
	}
	g.Claims = []Claim{{Series: []Series{{Values: gains, Floor: Floor{Loss: 1}}}}}
	// The boldest gambler who joins at the fall starts with about 1/(2·h·26·27), wins 90% a turn, and needs 20.
	latest := fall + horizon*math.Ceil(math.Log(20*2*horizon*26*27)/math.Log(1.9))
	rang := float64(slices.IndexFunc(g.Watch(0), func(l Look) bool { return l.Alarm >= 1 }))
	if rang > latest || rang < latest-3*horizon {
		t.Errorf("it rang after period %g, want a little before %g", rang, latest)
	}
}

// A gain that falls at once is what monitoring is for, and must not make its own alarm indicative.
func TestAnAbruptFallIsNoOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 29))
	d, gains := sampling.Design{Stated: table.Sampling{Time: "month", Clusters: "month"}}, make([]float64, 24*500)
	for i := range gains {
		d.Times, gains[i] = append(d.Times, float64(i/500)), random.NormFloat64()+arith.Indicator(i < 12*500)
	}
	if caveats := overlapCaveats(d, []Claim{{Of: bound.VoteGain, Series: []Series{{Values: gains}}}}, nil); caveats != nil {
		t.Error(caveats)
	}
}

func TestOverlapIsToldFromDrift(t *testing.T) {
	const runs = 40
	level := map[string]func(share float64) float64{
		"steady": func(float64) float64 { return 0.3 },
		"line":   func(share float64) float64 { return 0.5 - share },
		"wave":   func(share float64) float64 { return math.Sin(2*math.Pi*share) / 2 },
		"break":  func(share float64) float64 { return math.Copysign(0.5, 0.57-share) },
	}
	random := rand.New(rand.NewPCG(4, 29))
	for _, size := range []struct{ periods, rows int }{{400, 1}, {100, 50}} {
		doubted := func(overlap int, mean func(float64) float64) (count int) {
			for range runs {
				d, gains := sampling.Design{Stated: table.Sampling{Time: "t"}}, make([]float64, size.periods*size.rows)
				for i := range gains {
					d.Times = append(d.Times, float64(i/size.rows))
					gains[i] += mean(float64(i) / float64(len(gains)))
					shock := random.NormFloat64()
					for later := i; later < min(i+overlap*size.rows, len(gains)); later += size.rows {
						gains[later] += shock
					}
				}
				count += len(overlapCaveats(d, []Claim{{Of: bound.VoteGain, Series: []Series{{Values: gains}}}}, nil))
			}
			return count
		}
		for name, mean := range level {
			if honest, overlapping := doubted(1, mean), doubted(6, mean); honest > 3 || overlapping < runs-2 {
				t.Errorf("%s, %+v: of %d series, %d honest ones are doubted, and %d that overlap", name, size, runs, honest, overlapping)
			}
		}
	}
}
