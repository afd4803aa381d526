package gallery

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

// weeks has a signal that tells whether a price rises, until the week of the turn. From then on it
// tells the opposite. The last two weeks wait for their outcomes.
func weeks(count, turn int) *table.Table {
	rng := rand.New(rand.NewPCG(3, 29))
	var week, signal, rises []float64
	for k := range count {
		x := rng.NormFloat64()
		chance := 1 / (1 + math.Exp(-2*x))
		if k >= turn {
			chance = 1 - chance
		}
		week, signal = append(week, float64(k+1)), append(signal, x)
		rises = append(rises, math.Floor(rng.Float64()+chance))
	}
	rises[count-2], rises[count-1] = math.NaN(), math.NaN()
	data := must(table.New(table.Numbers("week", week), table.Numbers("signal", signal), table.Numbers("rises", rises)))
	return must(data.Sampled(table.Sampling{Time: "week", Horizon: 2}))
}

func backtest(data *table.Table) *pbnb.Certification {
	trading := pbnb.Utility().Outcome("rises", "1", "0").Actions("buy", "wait").Payoffs(1, -1, 0, 0)
	return must(pbnb.Backtest(pbnb.ML(trading), data).Run(context.Background()))
}

// backtests returns the figures of a forecast that holds up, and of one that breaks down.
func backtests() []any {
	steady := backtest(weeks(700, 700))
	return []any{steady, render.Backtest(steady), render.Refits(steady), render.Backtest(backtest(weeks(900, 500)))}
}
