package pbnb_test

import (
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

// The values are those of R's glm(class == "good" ~ …, binomial). For the last, with weights w:
//
//	B <- solve(crossprod(X, X*w*p*(1-p))); S <- rowsum(X*w*(y-p), age)
//	sqrt(diag(B %*% crossprod(S) %*% B) * nrow(S)/(nrow(S)-1))
func TestLogitTermsMatchR(t *testing.T) {
	credit, logit := datasets.GermanCredit(), pbnb.ML(pbnb.Utility().Outcome("class", "good", "bad").ZeroOne())
	clustered := must(credit.Sampled(table.Sampling{Weights: "installment_commitment", Clusters: "age"}))
	for name, c := range map[string]struct {
		model pbnb.MLBuilder
		data  *table.Table
		want  map[string][2]float64
	}{
		"linear": {logit.Predictors("duration", "credit_amount", "housing"), credit, map[string][2]float64{
			"constant": {1.8445856, 0.15705485}, "duration": {-0.035274357, 0.0073930556}, "credit_amount": {-1.507091e-05, 3.105511e-05},
			"housing = for free": {-0.40512363, 0.22556742}, "housing = rent": {-0.66505859, 0.17960725},
		}},
		"quadratic": {logit.Predictors("duration", "age").Degree(2), credit, map[string][2]float64{
			"constant": {-0.86975294, 0.85602542}, "duration": {-0.045629574, 0.027588481}, "age": {0.12747401, 0.039962825},
			"duration^2": {0.00043412412, 0.00036844403}, "duration × age": {-0.00049461072, 0.00049328712}, "age^2": {-0.0012125065, 0.00045306805},
		}},
		"clustered": {logit.Predictors("duration", "housing"), clustered, map[string][2]float64{
			"constant": {1.8131974, 0.12887616}, "duration": {-0.037143357, 0.004907687},
			"housing = for free": {-0.53735573, 0.22026949}, "housing = rent": {-0.77479674, 0.1818438},
		}},
	} {
		linear := fitTo(t, c.model, c.data).Linear
		if len(linear.Terms) != len(c.want) || linear.Robust != (c.data == clustered) {
			t.Errorf("%s: got %+v", name, linear)
		}
		for _, term := range linear.Terms {
			want := c.want[term.Name]
			wantNear(t, name+": "+term.Name, term.Coefficient, want[0], 1e-5*math.Abs(want[0]))
			wantNear(t, name+": the SE of "+term.Name, term.SE, want[1], 1e-5*want[1])
		}
	}
}

func TestLogitGivesNoSEToWhatTheRowsLeaveOpen(t *testing.T) {
	data := must(must(applicants(500, 1).Derive("twice", "2*amount")).Derive("leak", "status == 'good'"))
	alone := fitTo(t, pbnb.ML(lending).Predictors("score", "amount"), data).Linear.Terms
	terms := fitTo(t, pbnb.ML(lending).Predictors("score", "amount", "twice"), data).Linear.Terms
	wantNear(t, "the SE of score", terms[1].SE, alone[1].SE, 1e-6)
	if alone[3].SE == 0 || terms[3].SE != 0 || terms[4].SE != 0 {
		t.Errorf("a column and its double have the terms %v", terms[3:])
	}
	if terms := fitTo(t, pbnb.ML(lending).Predictors("leak"), data).Linear.Terms; terms[1].SE != 0 {
		t.Errorf("a column that separates the outcomes has %v", terms[1])
	}
}
