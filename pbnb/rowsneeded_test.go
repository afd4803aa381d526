package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// officerOn certifies an officer's decisions on some kinds of case, from 0 to 9.
// She grants five good loans and a bad one, and refuses a good one and three bad.
func officerOn(kinds []int) *pbnb.Certification {
	var loans, decisions []string
	for _, kind := range kinds {
		loans = append(loans, strings.Fields("good good good good good bad good bad bad bad")[kind])
		decisions = append(decisions, strings.Fields("grant refuse")[kind/6])
	}
	rows := independent(surely(table.New(table.Categories("loan", loans), table.Categories("officer", decisions))))
	payoff := pbnb.Utility().Outcome("loan", "good", "bad").Actions("grant", "refuse").Payoffs(1, -2, 0, 0)
	return certifyOn(pbnb.Certify(pbnb.DecisionsIn("officer")).Utility(payoff).Unseen().Known("officer"), rows)
}

var everyKind = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}

func ExampleCertification_RowsNeeded() {
	pilot := officerOn(slices.Repeat(everyKind, 2))
	fmt.Println(pilot.Verdict())
	size, err := pilot.RowsNeeded(0, pbnb.Power(0.9))
	fmt.Println(size.Rows, size.Fewest, size.Most, err)
	// Output:
	// The certificate does not show that the rule beats the better constant rule. If the estimate held, about 140 new rows would show it in 80% of studies. Given the estimate's error, the number could be as low as 29, or no number might be enough (a 90% range).
	// 168 45 <nil> <nil>
}

// With 600 studies, five points are three standard errors.
func TestCertifyShowsTheGainWithTheAdvisedPower(t *testing.T) {
	const studies = 600
	size := surely(officerOn(slices.Repeat(everyKind, 3)).RowsNeeded(0))
	rng, kinds, share := rand.New(rand.NewPCG(3, 1)), make([]int, size.Rows), 0.0
	for range studies {
		for i := range kinds {
			kinds[i] = rng.IntN(len(everyKind))
		}
		if *officerOn(kinds).Certificates()[0].Lower > 0 {
			share += 1.0 / studies
		}
	}
	if size.Power != 0.8 || !(math.Abs(share-0.8) <= 0.05) {
		t.Errorf("%.3f of the studies succeeded: %v", share, size)
	}
}

func TestRowsNeededExplainsBadInput(t *testing.T) {
	pilot := officerOn(everyKind)
	for _, c := range []struct {
		want  string
		gain  float64
		power []pbnb.Power
	}{
		{"Power(80): want a chance from 0.5 to 0.99", 0, []pbnb.Power{80}},
		{"Power(1)", 0, []pbnb.Power{1}},
		{"Power(0)", 0, []pbnb.Power{0}},
		{"Power(NaN)", 0, []pbnb.Power{pbnb.Power(math.NaN())}},
		{"there are 2 powers", 0, []pbnb.Power{0.8, 0.9}},
		{"RowsNeeded(NaN): want a finite amount", math.NaN(), nil},
		{"RowsNeeded(-Inf): want a finite amount", math.Inf(-1), nil},
	} {
		if _, err := pilot.RowsNeeded(c.gain, c.power...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}
}
