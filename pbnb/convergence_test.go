package pbnb

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/sampler"
)

func warningWith(fit *Fit, text string) string {
	if i := slices.IndexFunc(fit.Warnings, func(w string) bool { return strings.Contains(w, text) }); i >= 0 {
		return fit.Warnings[i]
	}
	return ""
}

func TestThePapersSamplerIsCaughtNotConverging(t *testing.T) {
	model, data := paperRunModel(t)
	model = model.Effort(sampler.Paper)
	fit := orFail(model.Fit(t.Context(), data))(t)
	if w := warningWith(fit, "has not converged"); !strings.Contains(w, "log Z") || !strings.Contains(w, "Careful") {
		t.Errorf("%+v gave the warnings %q", fit.Convergence, fit.Warnings)
	}
	if fit = orFail(model.Lambda(240).Fit(t.Context(), data))(t); warningWith(fit, "converged") != "" || !(fit.Convergence.LogZError > 0) {
		t.Errorf("at λ = 240, where it does converge, %+v gave the warnings %q", fit.Convergence, fit.Warnings)
	}
	if fit = orFail(model.Particles(5).Fit(t.Context(), data))(t); warningWith(fit, "too few to judge") == "" || fit.Convergence != nil {
		t.Errorf("with 5 particles, %+v gave the warnings %q", fit.Convergence, fit.Warnings)
	}
}

// With the encoding fixed, a seed changes nothing but the sampler's noise, so
// the spread over seeds is what the section should report.
func TestConvergenceMatchesTheSpreadOverSeeds(t *testing.T) {
	model, data := paperRunModel(t)
	data = orFail(data.Rows(sampling.Sorted(sampling.Stream(1, "rows").Perm(1000)[:300])))(t)
	model = model.Predictors("x1", "x2").Prior(Prior().Degrees(1, 2).Normal(2)).Ladder(Ladder().Linear(30, 60)).Particles(128)
	var logZ, weight, changed, logZError, weightError, disagreement []float64
	var previous []Decision
	for seed := range uint64(30) {
		fit := orFail(model.Seed(seed).Fit(t.Context(), data))(t)
		last, v := len(fit.Posterior.Rungs)-1, fit.Convergence
		logZ, logZError = append(logZ, fit.Posterior.Rungs[last].LogZ), append(logZError, v.LogZErrors[last])
		weight, weightError = append(weight, fit.Posterior.Classes[0].Weight), append(weightError, v.WeightErrors[0])
		decisions := orFail(fit.Decide(data))(t)
		for i, d := range previous {
			changed = append(changed, arith.Indicator(d.Sign != decisions[i].Sign))
		}
		previous, disagreement = decisions, append(disagreement, v.Disagreement)
	}
	for name, ratio := range map[string]float64{
		"ln Z":         stat.Mean(logZError, nil) / stat.StdDev(logZ, nil),
		"class weight": stat.Mean(weightError, nil) / stat.StdDev(weight, nil),
		// Half the particles make √2 times the noise.
		"decisions": stat.Mean(disagreement, nil) / math.Sqrt2 / stat.Mean(changed, nil),
	} {
		if t.Logf("%s: reported over actual = %.2f", name, ratio); !(ratio > 0.55 && ratio < 1.6) {
			t.Errorf("%s: the reported error is %g times the actual one", name, ratio)
		}
	}
}
