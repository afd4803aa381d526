package rule

import (
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
)

func TestGaussianShares(t *testing.T) {
	// With φ = (1, 2), L′φ = (1 + 2, 2·2) has length 5.
	g := &Gaussian{Class: Class{Basis: encode.Linear([]int{0})}, Mean: []float64{0.5, 2.5}, Diagonal: []float64{1, 2}, Below: []float64{1}}
	if err := g.check(1); err != nil {
		t.Fatal(err)
	}
	shares := make([]float64, 3)
	g.Shares(shares, Batch{X: []float64{2, 0, 0}, Width: 1, Cutoff: []float64{0.5, 0.5, math.Nextafter(0.5, 0)}})
	if !(math.Abs(shares[0]-0.8413447460685429) < 1e-15 && shares[1] == 0.5 && shares[2] > 0.5) {
		t.Errorf("shares %v, want Φ(1), a tie, and just above a tie", shares)
	}
	for name, spoil := range map[string]func(*Gaussian){
		"short mean":  func(g *Gaussian) { g.Mean = g.Mean[:1] },
		"long factor": func(g *Gaussian) { g.Below = []float64{1, 1} },
		"no spread":   func(g *Gaussian) { g.Diagonal = []float64{1, 0} },
	} {
		bad := *g
		if spoil(&bad); bad.check(1) == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
