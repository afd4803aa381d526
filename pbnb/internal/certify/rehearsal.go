package certify

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/stakes"
)

// This file forecasts a limit by bets, by placing those bets in simulated studies. No formula
// serves as well: the floor caps the bets, a poor guess at the variance slows them, and a rare
// loss is far from normal.

// A study is a simulated sample.
type study struct {
	steps   int
	lengths []int // Of its blocks, in steps.
	blocks  []*block
}

// A bettor reports whether some bets on a study would refute the claim that the mean is the target.
type bettor func(study) bool

// forecastAimed forecasts the limit that [Guarantee.limit] gives.
func (g *Guarantee) forecastAimed(s Series, goal goal) (forecast, error) {
	if g.Design.Timed() {
		return forecast{}, errors.New("RowsNeeded: rows in the order of Time say nothing of later ones")
	}
	bettors := []bettor{aimedBettor(s.Floor.Loss, s.guessedVariance(), goal)}
	if g.alsoOrderless() {
		bettors = append(bettors, orderlessBettor(g.MaxRegret, goal))
	}
	totals, sizes := g.steps(g.Design.ByValue(s.Values))
	from := populationLike(totals, sizes, s.Floor.Loss, s.Guess.Mean, goal)
	return rehearsal(from, float64(len(totals))/float64(len(s.Values)), bettors...), nil
}

// forecastOrderless forecasts the betting bound on a series.
func (g *Guarantee) forecastOrderless(s Series, goal goal) forecast {
	from := populationLike(g.inRange(s.Values), nil, s.Floor.Loss, 0, goal)
	return rehearsal(from, 1, orderlessBettor(g.MaxRegret, goal))
}

// rehearsal forecasts by the share of simulated studies in which all the bettors succeed.
func rehearsal(from *population, stepsPerRow float64, bettors ...bettor) forecast {
	if !(from.mean > 0) {
		return hopeless
	}
	chance := func(rows, studies int) float64 {
		s := study{steps: int(float64(rows) * stepsPerRow)}
		s.lengths = blockLengths(s.steps)
		s.blocks = make([]*block, len(s.lengths))
		pools := make([][]block, len(s.lengths))
		for t, length := range s.lengths {
			pools[t] = from.blocks(bits.TrailingZeros(uint(length)))
		}
		source, successes := new(rand.PCG), 0
		rng := rand.New(source)
		for k := range uint64(studies) {
			source.Seed(k, k) // A study keeps its draws at every size, so that sizes differ by less noise.
			for t, pool := range pools {
				s.blocks[t] = &pool[rng.IntN(len(pool))]
			}
			if s.convinces(bettors) {
				successes++
			}
		}
		return float64(successes) / float64(studies)
	}
	return forecast{chance: chance, simulated: true}
}

// blockLengths divides a study into blocks whose lengths are powers of two. They are short where the
// bets change fast: at the start, while the variance is learnt, and at the end, when time runs out.
func blockLengths(steps int) (lengths []int) {
	for done := 0; done < steps; {
		longest := max(min(done/4, (steps-done)/4, steps/32), 1)
		length := 1 << (bits.Len(uint(longest)) - 1)
		lengths = append(lengths, length)
		done += length
	}
	return lengths
}

func (s study) convinces(bettors []bettor) bool {
	for _, succeeds := range bettors {
		if !succeeds(s) {
			return false
		}
	}
	return true
}

// aimedBettor bets as [game.reaches] does, but alike on all the steps of a block.
func aimedBettor(floor, guess float64, g goal) bettor {
	most := mostAtStake / (floor + g.target)
	return func(s study) bool {
		if g.target <= -floor {
			return true
		}
		logWealth, seen := arith.Log(g.delta), 0
		var deviation, squares float64
		for t, b := range s.blocks {
			scatter := max(squares-deviation*deviation/float64(max(seen, 1)), 0)
			variance := (float64(guessRows*guess) + scatter) / float64(guessRows+seen)
			bet := min(math.Sqrt(-2*logWealth/(float64(s.steps-seen)*variance)), most)
			logWealth += b.growth(bet)
			if logWealth >= 0 {
				return true
			}
			seen += s.lengths[t]
			deviation, squares = deviation+b.deviation, squares+b.squares
		}
		return false
	}
}

// orderlessBettor bets as [bound.BettingLower] does on values of at least −floor.
func orderlessBettor(floor float64, g goal) bettor {
	var (
		fractions [stakes.Count]float64
		steps     int // Those that the fractions are for.
	)
	return func(s study) bool {
		if g.target <= -floor {
			return true
		}
		if s.steps != steps {
			fractions, steps = stakes.For(s.steps), s.steps
		}
		var whole block
		for _, b := range s.blocks {
			whole = whole.plus(*b)
		}
		var wealth float64
		for _, fraction := range fractions {
			wealth += arith.Exp(whole.growth(fraction / (floor + g.target)))
		}
		return wealth*g.delta >= stakes.Count
	}
}
