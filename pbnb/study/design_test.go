package study

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("error = %v, want one that says %q", err, fragment)
		}
	}
}

// The paper's formulas are written again here, in Go.
func TestPreferencesAreThePapers(t *testing.T) {
	const n = 20000
	logistic := func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }
	for k := 1; k <= 4; k++ {
		drawn := must(Preference(k).draw(n, stream(k)))
		columns := drawn.data.Columns()
		wantNames, mean, variance := "x1 x2 y", 0.0, 49.0/12
		if k <= 2 {
			wantNames, mean, variance = "x y", 5/2.3-2.5, 25*1.3/(2.3*2.3*3.3)
		}
		if names := strings.Join(drawn.data.Names(), " "); names != wantNames {
			t.Fatalf("preference %d shows the columns %s", k, names)
		}
		var surprise float64
		xs := make([]float64, n)
		for i := range xs {
			x := columns[0].Float(i)
			p, b, c := logistic(-0.5*x+0.2*x*x*x), 20.0, 0.5
			if k == 2 {
				c += 0.025 * x
			}
			if k >= 3 {
				sum := x + columns[1].Float(i)
				v := 1.5 * sum
				p, c = logistic((1.5-0.1*v)/math.Exp(0.25*v+0.1*v*v-0.04*v*v*v)), 0.75
				if k == 4 && math.Abs(sum) < 1.5 {
					b += 40
				}
			}
			if !(math.Abs(drawn.advantage[i]-b*(p-c)) < 1e-9) {
				t.Fatalf("preference %d, row %d: advantage %g, want %g", k, i, drawn.advantage[i], b*(p-c))
			}
			xs[i] = x
			surprise -= p
			if columns[len(columns)-1].Text(i) == "yes" {
				surprise++
			}
		}
		m, v := stat.MeanVariance(xs, nil)
		if !(math.Abs(m-mean) < 4*math.Sqrt(variance/n) && math.Abs(v/variance-1) < 0.03 && math.Abs(surprise) < 2*math.Sqrt(n)) {
			t.Errorf("preference %d: mean %g and variance %g, want %g and %g; %g more outcomes than expected", k, m, v, mean, variance, surprise)
		}
	}
}

// With x uniform on (0, 1), P = x and c = 1/4, always acting earns 1/4 and the
// best rule (1/16 + 9/16)/2, so the RGEU is 80%.
func TestConstantRuleHasItsClosedFormRGEU(t *testing.T) {
	design := Design("line").Uniform("x", 0, 1).Probability("x").Cutoff("7", "0.25")
	s := must(New(design).Rows(400).Methods("constant").Replications(30).Run(t.Context()))[0]
	if !(math.Abs(s.RGEU-80) < 4**s.SE && *s.SE > 0.05 && *s.SE < 0.4) || s.Reps != 30 || s.Preference != 0 {
		t.Errorf("got %+v with standard error %g, want an RGEU of 80", s, *s.SE)
	}
}

func TestOwnDesignAndLearner(t *testing.T) {
	pool := must(table.New(table.Categories("group", []string{"a", "b"}), table.Numbers("chance", []float64{0.1, 0.9})))
	design := Design("groups").Resample(pool).Normal("noise", 3, 2).Hide("chance").Probability("chance").Cutoff("1", "0.4")
	without := func(u pbnb.UtilityBuilder, _ uint64) pbnb.Learner { return pbnb.ML(u).Exclude("group") }
	result := must(New(design).Methods("ml1").Learner("no group", without).Replications(3).Run(t.Context()))
	if result[0].RGEU != 100 || !(result[1].RGEU <= 35) || result[1].Method != "no group" {
		t.Errorf("want 100 with the group and about 25 without:\n%v", result)
	}
}

func TestChangedPreferenceIsNotComparedWithThePaper(t *testing.T) {
	result := must(New(Preference(2), Preference(2).Cutoff("20", "0.6")).Rows(1000).Methods("ml3").Replications(1).Run(t.Context()))
	if v, ok := result[0].Published(); v != 97.42 || !ok || result[0].SE != nil {
		t.Errorf("%+v: published %g, %t", result[0], v, ok)
	}
	if v, ok := result[1].Published(); ok {
		t.Errorf("%+v: published %g", result[1], v)
	}
}

func TestBadDesignsAreRefused(t *testing.T) {
	good := Design("d").Uniform("x", 0, 1).Probability("x").Cutoff("1", "0.5")
	for fragment, design := range map[string]DesignBuilder{
		"no name":            {},
		"Preference(5)":      Preference(5),
		`Uniform("z", 1, 0)`: good.Uniform("z", 1, 0),
		`Normal("z", NaN`:    good.Normal("z", math.NaN(), 1),
		`Beta("z", 0`:        good.Beta("z", 0, 1, 0, 1),
		"no rows":            good.Resample(nil),
		"from 0 to 1":        good.Probability("x + 1"),
		"strictly between":   good.Cutoff("1", "1"),
		"positive":           good.Cutoff("-x", "0.5"),
		"as the outcome is":  good.Normal("y", 0, 1),
		"Hide":               good.Hide("z"),
		"the cutoff":         good.Uniform("z", 0.1, 0.9).Hide("z").Cutoff("1", "z"),
		"earlier covariate":  Design("d").Derive("x", "1").Probability("x").Cutoff("1", "0.5"),
		"RGEU is undefined":  good.Probability("0.5"),
	} {
		_, err := New(design).Methods("constant").Replications(1).Run(t.Context())
		wantError(t, err, fragment)
	}
}
