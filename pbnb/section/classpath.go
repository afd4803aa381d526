package section

import (
	"cmp"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/sampler"
)

// ClassPath returns every λ at which all the classes have a rung, kept or not,
// and the classes' weights there: weights[k][t] is proportional to π(k)·Ẑ_k at
// lambdas[t], as in (39) of Pellatt and Sun, with Class.Start for π(k).
func (p *Posterior) ClassPath() (lambdas []float64, weights [][]float64) {
	if p == nil || len(p.Classes) == 0 {
		return nil, nil
	}
	weights = make([][]float64, len(p.Classes))
	for _, step := range p.Classes[0].Steps {
		var logW []float64
		for _, class := range p.Classes {
			t, found := slices.BinarySearchFunc(class.Steps, step.Lambda, func(r sampler.Rung, lambda float64) int {
				return cmp.Compare(r.Lambda, lambda)
			})
			if found {
				logW = append(logW, arith.Log(class.Start)+class.Steps[t].LogZ)
			}
		}
		if len(logW) < len(p.Classes) {
			continue
		}
		lambdas = append(lambdas, step.Lambda)
		total := arith.LogSumExp(logW)
		for k, lw := range logW {
			weights[k] = append(weights[k], arith.Exp(lw-total))
		}
	}
	return lambdas, weights
}
