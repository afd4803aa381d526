package certify

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
)

func truthNamed(name string, rng *rand.Rand) truth {
	return truths[slices.IndexFunc(truths, func(w truth) bool { return w.name == name })].populated(5000, rng)
}

// With 600 studies, five points are three standard errors at 0.8, and four at 0.9.
func TestAStudyOfTheAdvisedSizeHasThePower(t *testing.T) {
	for name, power := range map[string]float64{"loans": 0.8, "clusters": 0.8, "large gain": 0.9, "betting bound": 0.9} {
		rng := rand.New(rand.NewPCG(5, 6))
		w := truthNamed(name, rng)
		rows := orFail(w.guarantee(w.units, 0).RowsToBeat(0, power))(t).Rows
		if got := w.power(t, rows, 600, rng); !(math.Abs(got-power) <= 0.05) {
			t.Errorf("%s: %d rows have the power %.3f, want %g", name, rows, got, power)
		}
	}
}

// pilotOf returns a guarantee whose rows are some gains, repeated.
func pilotOf(floor float64, repeats int, gains ...float64) *Guarantee {
	var units [][]subject
	for _, gain := range slices.Repeat(gains, repeats) {
		units = append(units, []subject{{gains: []float64{gain}}})
	}
	return truth{floors: []float64{floor}}.guarantee(units, 0)
}

func TestSteadyGainsNeedTheRowsOfTheLargestBet(t *testing.T) {
	// The cap binds, so each row multiplies the wealth by 1.095.
	want := int(math.Ceil(math.Log(20) / math.Log(1.095)))
	g := pilotOf(10, 20, 1)
	g.Claims[0].Series[0].Guess.Variance = 0.01
	got := orFail(g.RowsToBeat(0, DefaultPower))(t)
	if got.Rows != want || got.Fewest != want {
		t.Errorf("got %d rows, and %d at the fewest: want %d", got.Rows, got.Fewest, want)
	}
	if got.Most != nil && *got.Most < 3*want {
		t.Errorf("at most %d rows, though 20 rows may well have missed a loss of 10", *got.Most)
	}
}

func TestAdviceAtTheEnds(t *testing.T) {
	g := pilotOf(1, 5, 3, -1)
	for _, target := range []float64{1 - 1e-9, 1, 2, math.MaxFloat64} {
		if _, err := g.RowsToBeat(target, DefaultPower); !errors.Is(err, bound.ErrOutOfReach) {
			t.Errorf("target %g: got %v", target, err)
		}
	}
	for _, target := range []float64{-1, -1e300} {
		if got := orFail(g.RowsToBeat(target, DefaultPower))(t); got.Rows != 1 {
			t.Errorf("target %g, which no gain can miss: got %d rows", target, got.Rows)
		}
	}
	if got := orFail(pilotOf(1, 1, 0.5).RowsToBeat(0, DefaultPower))(t); got.Most != nil {
		t.Errorf("a pilot of one row: %v", got)
	}
}

func TestTheRangeFollowsThePilotsError(t *testing.T) {
	// The mean is 0.2 and the variance 0.96, and the rows go with the inverse square of the mean.
	coins := []float64{1, 1, 1, -1, -1}
	got := orFail(pilotOf(1, 200, coins...).RowsToBeat(0, DefaultPower))(t)
	margin := 1.645 * math.Sqrt(0.96/1000)
	for mean, rows := range map[float64]int{0.2 + margin: got.Fewest, 0.2 - margin: *got.Most} {
		if want := float64(got.Rows) * math.Pow(0.2/mean, 2); math.Abs(float64(rows)/want-1) > 0.15 {
			t.Errorf("at a mean of %.3f the range ends at %d rows, want about %.0f", mean, rows, want)
		}
	}
	// The mean of 50 is 1.4 standard errors above 0.
	if got := orFail(pilotOf(1, 10, coins...).RowsToBeat(0, DefaultPower))(t); got.Most != nil {
		t.Errorf("a gain that may be 0: %v", got)
	}
}

func TestAdviceIgnoresTheSeedAndTheScale(t *testing.T) {
	want := orFail(pilotOf(2, 40, 1, 0.5, 1, -2, 1).RowsToBeat(0, DefaultPower))(t)
	for _, unit := range []float64{0x1p-300, 0x1p300} {
		g := pilotOf(2*unit, 40, unit, unit, unit, unit/2, -2*unit)
		g.Seed = 9
		if got := orFail(g.RowsToBeat(0, DefaultPower))(t); !reflect.DeepEqual(got, want) {
			t.Errorf("in units of %g: %v\nwant: %v", unit, got, want)
		}
	}
}

func TestANormalForecastIsThatOfAZTest(t *testing.T) {
	const lead, z95, z80 = 0.1, 1.6448536, 0.8416212
	for _, luck := range []float64{0, 1, -1} {
		f := orFail(normalForecast(400, luck, func(rows int, shift float64) (float64, error) {
			return lead + shift - z95/math.Sqrt(float64(rows)), nil
		}))(t)
		want := int(math.Ceil(math.Pow((z95+z80)/(lead+luck/20), 2)))
		if got, ok := f.rowsFor(0.8, 0); !ok || got != want {
			t.Errorf("luck %g: got %d rows, want %d", luck, got, want)
		}
	}
}

func TestABlockGrowsAsItsStepsDo(t *testing.T) {
	for _, c := range []struct {
		steps          []float64
		bet, tolerance float64
	}{
		{[]float64{3, -1, 0, -1, 3, -1}, 0.95, 1e-12},
		{[]float64{3, -1, 0.2, -0.4, 1, -0.1}, 0.02, 1e-6},
	} {
		var (
			b    block
			want float64
		)
		for _, x := range c.steps {
			b, want = b.plus(blockOf(x, 0)), want+math.Log1p(c.bet*x)
		}
		if got := b.growth(c.bet); !(math.Abs(got-want) < c.tolerance) {
			t.Errorf("a bet of %g on %v: got %g, want %g", c.bet, c.steps, got, want)
		}
	}
}

func TestAdviceOnAConstraintHasTheBinomialPower(t *testing.T) {
	for _, c := range []struct {
		of           string
		share, limit float64
	}{{bound.ActionRate, 0.08, 0.1}, {bound.ActionRate, 0.01, 0.02}, {bound.Precision, 0.86, 0.8}} {
		rate := payoff.Rate{Constraint: payoff.Constraint{Of: c.of, Limit: c.limit}, Values: make([]float64, 200)}
		copy(rate.Values, slices.Repeat([]float64{1}, int(math.Round(200*c.share))))
		m := new(Guarantee).method(Claim{Of: c.of, Rate: &rate})
		rows := float64(orFail(sampleSize([]method{m}, c.limit, 0.05, 0.8))(t).Rows)
		if rate.AtMost() {
			c.share, c.limit = 1-c.share, 1-c.limit
		}
		var power float64
		for k := rows; clopperPearson(k, rows, 0.05) >= c.limit; k-- {
			power += distuv.Binomial{N: rows, P: c.share}.Prob(k)
		}
		if !(math.Abs(power-0.8) <= 0.05) {
			t.Errorf("%v: %g rows have the power %.3f, want 0.8", c, rows, power)
		}
	}
}
