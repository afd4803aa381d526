package ensemble

import "github.com/pbnb/pbnb/pbnb/internal/arith"

// Every bound depends on the weights ρ only through these few numbers. The
// last three give the sample variance of the offset tandem loss at any μ.
const (
	divergence         = iota // KL(ρ‖π), for the uniform prior π.
	gibbs                     // g = Σ ρ_i G_i.
	tandem                    // t = Σ ρ_i ρ_j T_ij.
	exactlyOne                // x = Σ ρ_i ρ_j X_ij.
	tandemVariance            // The ρ×ρ mean of T(1−T)·m/(m−1), m being the pair's rows.
	exactlyOneVariance        // That of X(1−X)·m/(m−1).
	covariance                // That of −TX·m/(m−1).
	moments
)

// A summary holds those numbers for one ρ.
type summary struct {
	moment [moments]float64
	n, m   int
	// slope[k][i] is the derivative of moment k in ρ_i.
	slope [moments][]float64
}

// A depth says how many of the moments a bound reads, since each of the later
// ones costs a pass over all pairs.
type depth int

const (
	firstOrderDepth depth = gibbs + 1
	tandemDepth     depth = tandem + 1
	pairDepth       depth = exactlyOne + 1
	varianceDepth   depth = moments
)

// summarise computes the first d moments of the weights, and their slopes.
func (s *statistics) summarise(rho []float64, d depth) *summary {
	voters := len(rho)
	u := &summary{n: s.n, m: s.m}
	for k := range d {
		u.slope[k] = make([]float64, voters)
	}
	copy(u.slope[gibbs], s.loss)
	u.moment[gibbs] = arith.Dot(rho, s.loss)
	for i, p := range rho {
		// A weight that has underflowed to 0 adds nothing, and keeps a finite slope.
		logRatio := arith.Log(max(p, 1e-300) * float64(voters))
		u.moment[divergence] += float64(p * logRatio)
		u.slope[divergence][i] = 1 + logRatio
		row := func(matrix []float64) []float64 { return matrix[i*voters : (i+1)*voters] }
		if d >= tandemDepth {
			u.slope[tandem][i] = 2 * arith.Dot(rho, row(s.tandem))
		}
		if d >= pairDepth {
			u.slope[exactlyOne][i] = 2 * arith.Dot(rho, row(s.exactlyOne))
		}
		if d >= varianceDepth {
			var tt, xx, tx float64
			for j, t := range row(s.tandem) {
				x := s.exactlyOne[i*voters+j]
				rows := float64(s.common[i*voters+j])
				w := 2 * rho[j] * rows / (rows - 1)
				tt += float64(w * t * (1 - t))
				xx += float64(w * x * (1 - x))
				tx -= float64(w * t * x)
			}
			u.slope[tandemVariance][i] = tt
			u.slope[exactlyOneVariance][i] = xx
			u.slope[covariance][i] = tx
		}
	}
	for k := tandem; k < int(d); k++ {
		u.moment[k] = arith.Dot(rho, u.slope[k]) / 2
	}
	u.moment[divergence] = max(u.moment[divergence], 0)
	return u
}

// gradient returns the derivative of q in each weight, by the chain rule.
func (u *summary) gradient(q quantity) []float64 {
	v := make([]float64, len(u.slope[divergence]))
	for k, slope := range u.slope {
		if slope != nil {
			arith.AddScaled(v, q.slope[k], slope)
		}
	}
	return v
}

// A quantity is a number with its derivative in each moment. Writing the
// bounds in quantities gives their gradients from the same formulas.
type quantity struct {
	value float64
	slope [moments]float64
}

// of returns moment k as a quantity.
func (u *summary) of(k int) quantity {
	q := quantity{value: u.moment[k]}
	q.slope[k] = 1
	return q
}

func constant(c float64) quantity { return quantity{value: c} }

// plus returns q + c·r.
func (q quantity) plus(c float64, r quantity) quantity {
	q.value += float64(c * r.value)
	for k, slope := range r.slope {
		q.slope[k] += float64(c * slope)
	}
	return q
}

func (q quantity) times(c float64) quantity { return quantity{}.plus(c, q) }

// withValue returns a quantity of the given value and the slopes of q.
func (q quantity) withValue(value float64) quantity {
	q.value = value
	return q
}
