package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/sampler/ieee"
	"github.com/pbnb/pbnb/sampler/internal/vec"
)

// Normal returns the prior whose coordinates are independent normals with the
// given means and standard deviations.
func Normal(mean, sd []float64) (Prior, error) {
	if err := checkScales("Normal", "standard deviation", mean, sd); err != nil {
		return nil, err
	}
	return newNormal(mean, sd, nil), nil
}

// NormalCovariance returns the multivariate normal prior with the given mean and
// covariance, which must be positive definite.
func NormalCovariance(mean []float64, covariance mat.Symmetric) (Prior, error) {
	return correlatedNormal("NormalCovariance", mean, covariance, false)
}

// NormalPrecision returns the multivariate normal prior with the given mean and
// inverse covariance, such as the Hessian of a Laplace approximation.
func NormalPrecision(mean []float64, precision mat.Symmetric) (Prior, error) {
	return correlatedNormal("NormalPrecision", mean, precision, true)
}

func correlatedNormal(call string, mean []float64, m mat.Symmetric, inverse bool) (Prior, error) {
	q := len(mean)
	if q == 0 || isNil(m) || m.SymmetricDim() != q {
		return nil, fmt.Errorf("sampler.%s: %d means: want at least one, and a matrix with a row for each", call, q)
	}
	// The covariance's lower factor is the inverse transpose of the precision's
	// upper one, which is Cholesky's factor with the coordinates reversed.
	order := func(j int) int {
		if inverse {
			return q - 1 - j
		}
		return j
	}
	factor := make([]float64, q*q)
	for r := range q {
		for c := range r + 1 {
			factor[r*q+c] = m.At(order(r), order(c))
		}
	}
	if !cholesky(factor, q) {
		return nil, fmt.Errorf("sampler.%s: the matrix is not positive definite: "+
			"check it for NaN, or add a little to its diagonal", call)
	}
	if inverse {
		reversed := invertLower(factor, q)
		for r := range q {
			for c := range r + 1 {
				factor[r*q+c] = reversed[order(c)*q+order(r)]
			}
		}
	}
	sd := make([]float64, q)
	for r := range q {
		row := factor[r*q : r*q+r+1]
		sd[r] = math.Sqrt(ieee.Dot(row, row))
		floats.Scale(1/sd[r], row)
	}
	if err := checkScales(call, "standard deviation", mean, sd); err != nil {
		return nil, err
	}
	return newNormal(mean, sd, factor), nil
}

// normal is the distribution of mean + sd·(factor·z), for a standard normal z.
type normal struct {
	mean, sd        []float64
	factor, inverse []float64 // Lower triangular; nil stands for the identity.
	whitener        whitener
}

func newNormal(mean, sd, factor []float64) *normal {
	p := &normal{mean: slices.Clone(mean), sd: slices.Clone(sd), factor: factor}
	var packed vec.Triangle
	if factor != nil {
		p.inverse = invertLower(factor, len(mean))
		packed = vec.NewTriangle(p.inverse, len(mean))
	}
	p.whitener = newWhitener(mean, sd, packed)
	return p
}

func (p *normal) Dim() int { return len(p.mean) }

func (p *normal) Draw(dst []float64, rng *rand.Rand) {
	if len(dst) < p.Dim() || rng == nil {
		spoil(dst)
		return
	}
	q := len(p.mean)
	for j := range q {
		dst[j] = ieee.Normal(rng)
	}
	for j := q - 1; j >= 0; j-- { // Downwards, since row j reads draws 0 to j.
		z := dst[j]
		if p.factor != nil {
			z = ieee.Dot(p.factor[j*q:j*q+j+1], dst[:j+1])
		}
		dst[j] = p.mean[j] + float64(p.sd[j]*z)
	}
}

func (p *normal) LogDensity(theta []float64) float64 {
	if len(theta) < p.Dim() {
		return math.NaN()
	}
	q := len(p.mean)
	x := make([]float64, q)
	var sum float64
	for j := range q {
		x[j] = (theta[j] - p.mean[j]) / p.sd[j]
		z := x[j]
		if p.inverse != nil {
			z = ieee.Dot(p.inverse[j*q:j*q+j+1], x[:j+1])
		}
		sum += float64(z * z)
	}
	return -sum / 2
}

// covariance returns the lower triangle of the covariance, row-major.
func (p *normal) covariance() []float64 {
	q := len(p.mean)
	cov := make([]float64, q*q)
	for r := range q {
		cov[r*q+r] = p.sd[r] * p.sd[r]
		for c := 0; c < r && p.factor != nil; c++ {
			cov[r*q+c] = p.sd[r] * p.sd[c] * ieee.Dot(p.factor[r*q:][:c+1], p.factor[c*q:][:c+1])
		}
	}
	return cov
}

// A whitener maps a normal distribution to the standard one, a block at a time.
type whitener struct {
	centre, scale []float32
	inverse       vec.Triangle // Nil stands for the identity.
}

// newWhitener returns the map from θ to inverse·((θ − mean)/sd). A nil sd is all ones.
func newWhitener(mean, sd []float64, inverse vec.Triangle) whitener {
	q := len(mean)
	w := whitener{centre: make([]float32, q+q%2), scale: make([]float32, q+q%2), inverse: inverse}
	for j := range q {
		w.centre[j] = float32(mean[j])
		w.scale[j] = 1
		if sd != nil {
			w.scale[j] = float32(1 / sd[j])
		}
	}
	return w
}

func (w whitener) apply(dst, theta []vec.Lanes, s *scratch) {
	if w.inverse == nil {
		vec.Standardise(dst, theta, w.centre, w.scale)
		return
	}
	vec.Standardise(s.centred, theta, w.centre, w.scale)
	w.inverse.MulAdd(dst, s.zero, s.centred)
}

// cholesky overwrites the lower triangle of the row-major q×q matrix a with L,
// where a = L·Lᵀ, and reports whether a was positive definite. Unlike gonum's,
// it starts no goroutines and estimates no condition number, which at our sizes
// would cost more than the factor.
func cholesky(a []float64, q int) bool {
	for r := range q {
		row := a[r*q : r*q+r+1]
		for c := range r {
			row[c] = (row[c] - ieee.Dot(row[:c], a[c*q:c*q+c])) / a[c*q+c]
		}
		pivot := row[r] - ieee.Dot(row[:r], row[:r])
		if !(pivot > 0) || math.IsInf(pivot, 1) {
			return false
		}
		row[r] = math.Sqrt(pivot)
	}
	return true
}

// invertLower returns the inverse of a row-major lower triangular matrix.
func invertLower(l []float64, q int) []float64 {
	inverse := make([]float64, q*q)
	for r := range q {
		row := inverse[r*q : r*q+r+1]
		row[r] = 1 / l[r*q+r]
		for c := range r {
			scale := -l[r*q+c] * row[r]
			for k, v := range inverse[c*q : c*q+c+1] {
				row[k] += float64(scale * v)
			}
		}
	}
	return inverse
}
