package ieee

import "math"

// ln 2 in two parts. The first has few bits, so its multiples are exact.
const (
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High
)

// steps is the number of powers of two tabulated between 1 and 2.
const steps = 64

// powers holds 2^(j/steps) as a float64 and what that leaves out.
var powers = func() (table [steps]struct{ high, low float64 }) {
	const (
		root     = 1.01088928605170046002040979056186052438881376678100500
		rootHigh = 0x1.02c9a3e778061p0
		rootLow  = root - rootHigh
	)
	high, low := 1.0, 0.0
	for j := range table {
		table[j].high, table[j].low = high, low
		product := float64(high * rootHigh)
		rest := math.FMA(high, rootHigh, -product) + (float64(high*rootLow) + float64(low*rootHigh))
		high = product + rest
		low = rest - (high - product)
	}
	return table
}()

// Exp returns eˣ, within one unit in the last place.
func Exp(x float64) float64 {
	ordinary := math.Abs(x) < 700
	if !ordinary && !(math.Abs(x) < 746) {
		return max(x*math.MaxFloat64, 0) // +Inf, 0 or NaN.
	}
	// Write x = k·ln 2/steps + r. Adding 1.5·2⁵² rounds to a whole number.
	const rounder = 0x1.8p52
	shifted := float64(x*(steps/math.Ln2)) + rounder
	k := int32(math.Float64bits(shifted))
	whole := shifted - rounder
	r := x - float64(whole*(ln2High/steps)) - float64(whole*(ln2Low/steps))
	rr := float64(r * r)
	tail := (1./2 + float64(r*(1./6))) + float64(rr*((1./24+float64(r*(1./120)))+float64(rr*(1./720))))
	power := &powers[k&(steps-1)]
	y := power.high + (power.low + float64(power.high*(r+float64(rr*tail))))
	if !ordinary {
		return math.Ldexp(y, int(k>>6))
	}
	return math.Float64frombits(math.Float64bits(y) + uint64(k>>6)<<52)
}

// Log returns ln x, within one unit in the last place. It is NaN for x < 0.
func Log(x float64) float64 {
	var k int64
	switch {
	case x >= 0x1p-1022 && x <= math.MaxFloat64:
	case x == 0:
		return math.Inf(-1)
	case x > 1:
		return x
	case x > 0:
		x, k = x*0x1p54, -54
	default:
		return math.NaN()
	}
	// Write x = (1 + f)·2ᵏ with 1 + f between √½ and √2. For s = f/(2 + f),
	// ln(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …, and 2s = f − f²/2 + s·f²/2.
	const sqrtHalf = 0x3fe6a09e667f3bcd
	bits := int64(math.Float64bits(x)) - sqrtHalf
	e := float64(k + bits>>52)
	f := math.Float64frombits(uint64(bits&(1<<52-1)+sqrtHalf)) - 1
	s := f / (2 + f)
	s2 := s * s
	s4 := s2 * s2
	odd := 2./3 + float64(s4*(2./7+float64(s4*(2./11+float64(s4*(2./15+float64(s4*(2./19))))))))
	even := 2./5 + float64(s4*(2./9+float64(s4*(2./13+float64(s4*(2./17+float64(s4*(2./21))))))))
	half := float64(f * f / 2)
	rest := float64(s*(half+(float64(s2*odd)+float64(s4*even)))) + float64(e*ln2Low)
	return float64(e*ln2High) + (f - (half - rest))
}
