package setting

import (
	"math"
	"strconv"
)

// Amount spells a payoff with four significant digits, or all its whole ones.
func Amount(x float64) string {
	if size := math.Abs(x); size >= 1e4 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x+0, 'g', 4, 64) // Adding 0 turns −0 into 0.
}

// Roughly rounds a count up to two significant digits.
func Roughly(count int) int {
	unit := 1
	for count > 100*unit {
		unit *= 10
	}
	return (count + unit - 1) / unit * unit
}
