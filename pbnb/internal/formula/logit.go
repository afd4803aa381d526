package formula

// Logit returns ln(p/(1−p)) for p between 0 and 1, with the same bits on every
// CPU.
func Logit(p float64) float64 { return log(p / (1 - p)) }

// Logistic is the inverse of [Logit], with the same bits on every CPU.
func Logistic(x float64) float64 { return 1 / (1 + exp(-x)) }

// Log1p returns ln(1+x), also for tiny x, with the same bits on every CPU.
func Log1p(x float64) float64 {
	if u := 1 + x; u != 1 {
		return log(u) * (x / (u - 1)) // The ratio undoes the rounding of 1 + x.
	}
	return x
}
