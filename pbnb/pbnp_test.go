package pbnb

import (
	"math"
	"reflect"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/table"
)

// The certificate's regret comes from the optimiser's formula. Here it is
// computed again from the vote shares of the stored rule.
func TestPBNPCertifiesTheRuleThatIsStored(t *testing.T) {
	data, fresh := bowl(t, 500, 5), bowl(t, 20000, 6)
	regret := func(fit *Fit, rows *table.Table, counts func(i int) bool) float64 {
		size, _ := rows.Column("size")
		y, _ := rows.Column("y")
		var sum, n float64
		for i, d := range decisionsOn(t, fit.Rule, rows) {
			if counts(i) {
				n++
				if y.Text(i) == "yes" {
					sum += (1 - d.VoteShare) * size.Float(i)
				} else {
					sum += d.VoteShare * 3 * size.Float(i)
				}
			}
		}
		return sum / n
	}
	for _, covariance := range []Covariance{IdentityCovariance, DiagonalCovariance, FullCovariance} {
		fit := fitLearner(t, PBNP(bowlPayoff).Predictors("x").Covariance(covariance).Lambda(300), data)
		c, _ := certify.First(fit.Certificates(), bound.GibbsRegret)
		if want := regret(fit, data, func(i int) bool { return fit.Roles[i] == Training }); !(math.Abs(c.Estimate-want) < 1e-12) || c.Rows != 350 || !c.Rigorous() {
			t.Errorf("%v: %v, want an estimate of %g from 350 rows", covariance, c, want)
		}
		if truth := regret(fit, fresh, func(int) bool { return true }); !(*c.Lower < truth && truth < *c.Upper && *c.Upper < fit.Fitted.Always[0].Regret) {
			t.Errorf("%v: %v, the true regret is %g, and always acting has %g", covariance, c, truth, fit.Fitted.Always[0].Regret)
		}
		if _, ok := certify.First(fit.Certificates(), bound.VoteRegret); !ok {
			t.Errorf("%v: the vote has no certificate", covariance)
		}
	}
}

func TestPBNPPriorSeesOnlyPreparationRows(t *testing.T) {
	data, model := bowl(t, 100, 7), PBNP(bowlPayoff).Predictors("x").Lambda(10)
	fit := fitLearner(t, model, data)
	columns := data.Columns()
	x := make([]float64, data.Len())
	for i := range x {
		if x[i] = columns[0].Float(i); fit.Roles[i] == Training {
			x[i] *= -5
		}
	}
	columns[0] = table.Numbers("x", x)
	if altered := fitLearner(t, model, columnsTable(t, columns...)); !reflect.DeepEqual(altered.core.Encoder, fit.core.Encoder) {
		t.Error("the certified rows changed the encoding")
	}
	if c, _ := certify.First(fitLearner(t, model.Preparation(0), data).Certificates(), bound.GibbsRegret); c.Rigorous() {
		t.Errorf("standardised on the certified rows, and yet: %v", c)
	}
}

// The divergence is worked out here from the stored posterior and the stated prior.
func TestPBNPIsChargedForItsDistanceFromAStatedPrior(t *testing.T) {
	data := normalRows(t, 400, 1, 1, func(x []float64) float64 { return 2 * x[0] })
	fit := fitLearner(t, PBNP(evenOdds).Predictors("x0").Prior(Prior().Normal(3).Coefficient("x0", -1, 0.5)).Covariance(FullCovariance).Lambda(500), data)
	g, scale := fit.core.Form.Gaussian, fit.core.Encoder.Variables[0].Scale
	want := -1.0
	for j, prior := range [][2]float64{{0, 3}, {-scale, 0.5 * scale}} {
		variance := g.Diagonal[j]*g.Diagonal[j] + float64(j)*g.Below[0]*g.Below[0]
		want += (variance+math.Pow(g.Mean[j]-prior[0], 2))/(2*prior[1]*prior[1]) - math.Log(g.Diagonal[j]/prior[1])
	}
	if got := fit.guarantee.Posterior.KL; !(math.Abs(got-want) < 1e-9) || !(g.Mean[1] > 0) {
		t.Errorf("the divergence is %g, want %g; the slope is %g", got, want, g.Mean[1])
	}
}

// Some rows leave no choice, and so have no cutoff.
func TestPBNPCertifiesMoreFromABoostedPrior(t *testing.T) {
	data := normalRows(t, 2000, 4, 2, func(x []float64) float64 { return 4 * x[0] * x[1] })
	plain := PBNP(Utility().Outcome("y", "1", "0").Payoffs(0, "x3 > 2 ? 0.5 : -1", -1, 0).MaxRegret(1)).Exclude("truth").Lambda(200).Starts(2)
	limit := func(l Learner) float64 {
		c, _ := certify.First(fitLearner(t, l, data).Certificates(), bound.GibbsRegret)
		if !c.Rigorous() {
			t.Errorf("not rigorous: %s", c)
		}
		return *c.Upper
	}
	if linear, boosted := limit(plain.Degree(1)), limit(plain.Prior(Prior().Boosted())); !(boosted < linear-0.1) {
		t.Errorf("the regret is at most %.3f from a boosted prior, and %.3f from N(0, I)", boosted, linear)
	}
}
