package arith

// Cos returns the cosine of an angle from −π to π, to about 1e-15, by its Taylor series.
func Cos(angle float64) float64 {
	const terms = 15
	square, sum := float64(angle*angle), 1.0
	for k := terms; k > 0; k-- {
		sum = 1 - float64(sum*square)/float64(2*k*(2*k-1))
	}
	return sum
}
