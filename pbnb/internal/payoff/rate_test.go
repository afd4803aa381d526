package payoff

import (
	"math"
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/table"
)

// rateOf returns a constraint's rate on five loans, of which the last is in no town.
func rateOf(t *testing.T, c Constraint, stated table.Sampling) (Rate, Rewards) {
	t.Helper()
	const csv = "amount,status,weight,town\n10,good,1,a\n20,bad,3,a\n40,good,2,b\n30,good,2,b\n30,bad,2,\n"
	spec := referring
	spec.Constraints = []Constraint{c}
	r := orFail(spec.Read(orFail(parse(t, csv).Sampled(stated))(t)))(t)
	return r.Rate(0, Acts{{1, 0.5, 0, 1, 1}, {0, 0.5, 0, 0, 0}, {0, 0, 1, 0, 0}}), r
}

func TestRatesWorkedByHand(t *testing.T) {
	same := func(a, b Part) bool {
		return near(a.Mean, b.Mean) && near(a.Weight, b.Weight) && near(a.Grain, b.Grain) && a.Rows == b.Rows
	}
	for _, c := range []struct {
		Constraint
		estimate float64
		parts    []Part
	}{
		{Constraint{Of: bound.ActionRate}, 0.65, []Part{{0.65, 1, 0.22, 5}}},
		{Constraint{Of: bound.ActionRate, Action: 2}, 0.2, []Part{{0.2, 1, 0.22, 5}}},
		{Constraint{Of: bound.Precision}, 3 / 6.5, []Part{{3 / 6.5, 0.65, 11.25 / 6.5 / 6.5, 4}}},
		{Constraint{Of: bound.Recall}, 0.6, []Part{{0.6, 0.5, 0.36, 3}}},
		{Constraint{Of: bound.RateGap, Column: "town"}, 0.125, []Part{{0.625, 0.4, 0.625, 2}, {0.5, 0.4, 0.5, 2}}},
		{
			Constraint{Of: bound.RateGap, Column: "town", Groups: []string{"absent", "b"}}, 0.125,
			[]Part{{}, {0.5, 0.4, 0.5, 2}, {0.625, 0.4, 0.625, 2}},
		},
	} {
		rate, r := rateOf(t, c.Constraint, table.Sampling{Weights: "weight", MaxWeight: 5})
		if got := rate.Parts(r.Design); !slices.EqualFunc(got, c.parts, same) {
			t.Errorf("%+v: the parts are %v, want %v", c.Constraint, got, c.parts)
		}
		if got, _ := rate.Estimate(r.Design); !near(got, c.estimate) {
			t.Errorf("%+v: the estimate is %g, want %g", c.Constraint, got, c.estimate)
		}
	}
}

func TestAPartsOwnDesignGivesItsMean(t *testing.T) {
	for _, stated := range []table.Sampling{
		{}, {Weights: "weight", MaxWeight: 5}, {Prevalence: 0.9}, {Clusters: "amount", MaxCluster: 2},
	} {
		for _, c := range []Constraint{
			{Of: bound.ActionRate}, {Of: bound.Precision}, {Of: bound.Recall}, {Of: bound.RateGap, Column: "town"},
		} {
			rate, r := rateOf(t, c, stated)
			for group, part := range rate.Parts(r.Design) {
				if d, values := rate.Within(r.Design, group); !near(arith.Mean(values, d.Weights), part.Mean) {
					t.Errorf("%s, under %s: group %d has the values %v and the weights %v, want the mean %g",
						c.Of, stated, group, values, d.Weights, part.Mean)
				}
			}
		}
	}
}

func TestARecallHasTheStandardErrorOfItsOwnRows(t *testing.T) {
	// Two of three good loans are granted. How many bad ones were sampled makes no difference.
	for _, stated := range []table.Sampling{{}, {Prevalence: 0.9}} {
		rate, r := rateOf(t, Constraint{Of: bound.Recall}, stated)
		if got, want := rate.SE(r.Design, 0), math.Sqrt(2.0/3*1/3/3); !near(got, want) {
			t.Errorf("under %s it is %g, want %g", stated, got, want)
		}
	}
}
