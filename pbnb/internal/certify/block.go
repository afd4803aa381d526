package certify

import (
	"math"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// A block sums up some independent steps, so that one bet on all of them can be settled at once.
// A step has a total S and a size N, and its excess is x = S − target·N.
type block struct {
	excess       float64
	wins, losses side // The steps whose excess is positive, and negative.
	// Aimed bets learn the variance of S − centre·N. These sum its deviations from the
	// population's mean, and their squares.
	deviation, squares float64
}

// A side stands for some excesses of one sign by equal ones, with the same sums of squares and of cubes.
type side struct {
	squares float64 // Σx².
	typical float64 // Σx³/Σx².
}

// blockOf returns the block of one step.
func blockOf(excess, deviation float64) block {
	b := block{excess: excess, deviation: deviation, squares: deviation * deviation}
	if excess > 0 {
		b.wins = side{excess * excess, excess}
	} else {
		b.losses = side{excess * excess, excess}
	}
	return b
}

func (b block) plus(c block) block {
	return block{
		excess: b.excess + c.excess, wins: b.wins.plus(c.wins), losses: b.losses.plus(c.losses),
		deviation: b.deviation + c.deviation, squares: b.squares + c.squares,
	}
}

func (s side) plus(t side) side {
	if t.squares == 0 {
		return s
	}
	squares := s.squares + t.squares
	return side{squares, s.typical + float64(t.squares/squares*(t.typical-s.typical))}
}

// growth returns Σ ln(1 + bet·x). It is exact if the wins are all equal and so are the losses,
// and otherwise to the third order in the bet.
func (b *block) growth(bet float64) float64 {
	return float64(bet*b.excess) - b.wins.drag(bet) - b.losses.drag(bet)
}

// drag returns Σ bet·x − ln(1 + bet·x).
func (s side) drag(bet float64) float64 {
	u, squares := float64(bet*s.typical), bet*bet*s.squares
	if math.Abs(u) < 0.1 { // The series spares a logarithm, and a division by 0.
		return float64(squares * (0.5 - float64(u*(1.0/3-float64(u/4)))))
	}
	return squares * (u - arith.Log(1+u)) / (u * u)
}
