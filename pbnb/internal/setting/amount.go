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

// Counted spells so many of a thing whose plural ends in s, as in "1 row" and "2.5 days".
func Counted[N int | float64](count N, thing string) string {
	number := strconv.FormatFloat(float64(count), 'f', 0, 64)
	if x := float64(count); x != math.Trunc(x) || math.Abs(x) >= 1e15 {
		number = strconv.FormatFloat(x, 'g', 6, 64)
	}
	if number != "1" {
		thing += "s"
	}
	return number + " " + thing
}
