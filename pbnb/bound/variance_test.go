package bound

import (
	"math"
	"testing"
)

// The value comes from the formula in EmpiricalBennett's comment, typed into Python.
func TestTheLimitOnTheVarianceMatchesPython(t *testing.T) {
	const tau, delta, want = 0.3, 0.04, 0.03660943109104532
	m := Moments{Mean: 0.11, Variance: 0.013, KL: 4.2, N: 3000, Low: -0.25, High: 1.5}
	if got := m.varianceAt(tau, -math.Log(delta)); !(math.Abs(got-want) <= 1e-10*want) {
		t.Errorf("the limit is %.17g, want %.17g", got, want)
	}
}
