package rule

import (
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/store"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// loaded returns the record in a file of some format that has these fields and a form.
func loaded(t *testing.T, version int, fields string) Record {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule")
	content := json.RawMessage(`{"form":{"constant":{"first":true}},` + fields + `}`)
	if err := (store.Format{Name: Format.Name, Version: version}).Save(path, content); err != nil {
		t.Fatal(err)
	}
	return orFail(Load(path))(t)
}

const budgeted = `"payoffs":{"actions":["a","b"],"budget":0.1},"forecasts":true,`

// constraining returns the fields of a rule with probabilities and one constraint.
func constraining(constraint string) string {
	return `"payoffs":{"outcome_column":"y","actions":["a","b"],"constraints":[{` + constraint + `}]},"forecasts":true,`
}

var (
	constrained = constraining(`"of":"` + bound.ActionRate + `","limit":0.1`)
	gapped      = constraining(`"of":"` + bound.RateGap + `","limit":0.1,"column":"sex","groups":["f","m"]`)
)

// referring has a third action, and payoffs that read a column.
const referring = `"payoffs":{"pays":[["gain","-9"],["",""]],"also":[{"name":"refer","pays":["1","-1"]}]},"forecasts":true,`

// varying has payoffs that read a column, so that a rule for them may have ceilings.
const varying = `"payoffs":{"pays":[["gain","-1"],["",""]]},`

func TestEveryFormatGivesTheSamePolicy(t *testing.T) {
	for _, c := range []struct {
		version int
		fields  string
		want    Policy
	}{
		{1, `"blind":false`, Policy{}},
		{1, `"blind":true`, Policy{Blind: true}},
		{2, `"blind":true`, Policy{Blind: true}},
		{3, `"policy":{"blind":true}`, Policy{Blind: true}},
		{2, `"guard":{"stay":1,"floor":7}`, Policy{Guard: &Guard{1, 7}}},
		{3, `"policy":{"guard":{"stay":1,"floor":7}}`, Policy{Guard: &Guard{1, 7}}},
		{3, varying + `"policy":{"ceilings":[3,40]}`, Policy{Ceilings: Ceilings{3, 40}}},
		{2, budgeted + `"threshold":0`, Policy{Prices: charging(0)}},
		{2, budgeted + `"threshold":2.5`, Policy{Prices: charging(2.5)}},
		{
			3, constrained + `"policy":{"prices":[{"amounts":[2.5,2.5]}]}`,
			Policy{Prices: charging(2.5)},
		},
		{
			3, gapped + `"policy":{"tie":0,"band":0.5,"prices":[{"amounts":[2,2]},{"group":1,"amounts":[-1,-1]}]}`,
			Policy{Tie: new(0), Band: 0.5, Prices: []Price{{Amounts: [2]float64{2, 2}}, {Group: 1, Amounts: [2]float64{-1, -1}}}},
		},
		{3, referring + `"policy":{"tie":2,"ceilings":[3,4,5]}`, Policy{Tie: new(2), Ceilings: Ceilings{3, 4, 5}}},
	} {
		record := loaded(t, c.version, c.fields)
		if err := record.Check(); err != nil || !reflect.DeepEqual(record.Policy, c.want) {
			t.Errorf("format %d with %s: got %+v and the error %v", c.version, c.fields, record.Policy, err)
		}
		path := filepath.Join(t.TempDir(), "again")
		if err := New(record).Save(path); err != nil {
			t.Fatal(err)
		}
		if again := orFail(Load(path))(t); !reflect.DeepEqual(again.Policy, c.want) {
			t.Errorf("format %d with %s, saved again: got %+v", c.version, c.fields, again.Policy)
		}
	}
}

func TestFormat1TellsOfProbabilitiesAndOrderByItsSettings(t *testing.T) {
	for _, c := range []struct {
		learner, setting, value string
		forecasts, caveat       bool
	}{
		{"ML", "holdout", "Random(0.3)", true, false},
		{"Forest", "holdout", "none", true, false},
		{"MU", "holdout", "Last(0.3)", false, true},
		{"Gibbs", "prior", "Prior().Guided(), Prior().Informed()", true, false},
		{"Gibbs", "prior", "Prior().Guided(), Prior().Normal(2)", false, false},
	} {
		provenance := learn.Provenance{Learner: c.learner, Settings: []learn.Setting{{Name: c.setting, Value: c.value}}}
		record := loaded(t, 1, `"provenance":`+string(orFail(json.Marshal(provenance))(t)))
		if record.Forecasts != c.forecasts || (record.Caveats != nil) != c.caveat {
			t.Errorf("%+v: forecasts is %t, and the caveats are %q", c, record.Forecasts, record.Caveats)
		}
	}
}

func TestAFileWhosePartsDoNotFitIsRefused(t *testing.T) {
	const priced = `"policy":{"prices":[{"amounts":[1,1]}]}`
	const missingFromNoColumn = `"encoder":{"variables":[{"source":3,"kind":"missing","mean":0.9,"scale":1}]}`
	for _, c := range []struct {
		version      int
		fields, want string
	}{
		{1, missingFromNoColumn, "no column"},
		{2, `"guard":{"stay":2,"floor":7}`, "guard"},
		{2, `"guard":{"stay":1,"floor":0}`, "guard"},
		{2, `"blind":true,"guard":{"stay":1,"floor":7}`, "guard"},
		{2, `"forecasts":true,"threshold":1`, "prices"},
		{2, budgeted + `"threshold":null`, "prices"},
		{2, budgeted + `"threshold":-1`, "prices"},
		{2, `"payoffs":{"budget":0.1},"threshold":1`, "prices"},
		{3, budgeted + `"threshold":1`, "prices"},
		{3, constrained + `"policy":{}`, "prices"},
		{3, `"forecasts":true,` + priced, "prices"},
		{3, constrained + `"policy":{"prices":[{"action":1}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{"action":-1}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{},{"constraint":1}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{},{"constraint":-1}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{"group":1}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{"amounts":[-1,-1]}]}`, "prices"},
		{3, constrained + `"policy":{"prices":[{}],"band":-1}`, "prices"},
		{3, gapped + `"policy":{"prices":[{"group":2}]}`, "prices"},
		{3, gapped + `"policy":{"prices":[{"group":-1}]}`, "prices"},
		{3, constraining(`"of":"luck","limit":0.1`) + priced, "no constraint"},
		{3, constraining(`"of":"`+bound.ActionRate+`","limit":0.1,"action":2`) + `"policy":{"prices":[{"action":2}]}`, "no constraint"},
		{3, constraining(`"of":"`+bound.ActionRate+`","limit":0.1,"action":-1`) + priced, "no constraint"},
		{3, constraining(`"of":"`+bound.Recall+`","limit":0.1,"action":1`) + priced, "no constraint"},
		{3, constraining(`"of":"`+bound.ActionRate+`","limit":1.5`) + priced, "Budget(1.5)"},
		{3, constraining(`"of":"`+bound.Precision+`"`) + priced, "MinPrecision(0)"},
		{3, constraining(`"of":"`+bound.RateGap+`","limit":0.1`) + priced, "column of groups"},
		{3, constraining(`"of":"`+bound.RateGap+`","limit":0.1,"column":"y","groups":["0","1"]`) + priced, "column of groups"},
		{3, `"policy":{"tie":2}`, "tie"},
		{3, `"policy":{"tie":-1}`, "tie"},
		{3, referring + `"policy":{"tie":3}`, "tie"},
		{3, referring + `"policy":{"blind":true}`, "over two actions"},
		{3, referring + `"policy":{"guard":{"stay":3,"floor":7}}`, "guard"},
		{3, referring + `"policy":{"ceilings":[3,4]}`, "ceilings"},
		{3, `"payoffs":{"also":[{"name":"refer"}]}`, "probabilities"},
		{3, varying + `"policy":{"ceilings":[]}`, "ceilings"},
		{3, varying + `"policy":{"ceilings":[3,4,5]}`, "ceilings"},
		{3, `"payoffs":{"trial":{"reward":"spent"}}`, "trial"},
		{3, varying + `"policy":{"ceilings":[0,4]}`, "ceilings"},
		{3, varying + `"policy":{"ceilings":[4,-1]}`, "ceilings"},
		{3, varying + `"policy":{"ceilings":[4]}`, "ceilings"},
		{3, varying + `"policy":{"blind":true,"ceilings":[3,4]}`, "ceilings"},
		{3, `"payoffs":{"pays":[["2","-1"],["",""]]},"policy":{"ceilings":[3,4]}`, "ceilings"},
		{3, `"cluster_cap":-1`, "cap on clusters"},
		{3, `"certificates":[{"confidence":1}]`, "confidence"},
	} {
		record := loaded(t, c.version, c.fields)
		if err := record.Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("format %d with %s: got the error %v, want one about %q", c.version, c.fields, err, c.want)
		}
	}
}

func TestARuleReadsThePayoffsUnlessItIsBlind(t *testing.T) {
	record := Record{Payoffs: payoff.Spec{Column: "y", Pays: [2][2]string{{"gain", "-1"}}}}
	record.Encoder = encode.Encoder{
		Sources:   []encode.Source{{Name: "x", Numeric: true}},
		Variables: []encode.Variable{{Kind: encode.Value, Scale: 1}},
	}
	record.Form.Cloud = Single(Class{Basis: encode.Linear([]int{0}), Offset: LogitOffset}, []float64{0, 1})
	// The log odds are x. The cutoffs' log odds are −ln 9 and ln 9, and the last row has no choice.
	cases := orFail(table.New(
		table.Numbers("x", []float64{-2, 2, 5}), table.Numbers("gain", []float64{9, 1.0 / 9, 0}),
	))(t)
	for _, c := range []struct {
		blind   bool
		columns []string
		shares  []float64
	}{
		{false, []string{"x", "gain"}, []float64{1, 0, 0}},
		{true, []string{"x"}, []float64{0, 1, 1}},
	} {
		record.Policy.Blind = c.blind
		r := New(record)
		shares := orFail(r.Votes(t.Context(), cases))(t).Shares
		if !slices.Equal(r.Columns(), c.columns) || !slices.Equal(shares, c.shares) {
			t.Errorf("got the columns %q and the shares %v, want %+v", r.Columns(), shares, c)
		}
	}
}

func TestAUsersVoterSeesOnlyThePredictorsAndIsNotSaved(t *testing.T) {
	data := orFail(table.New(table.Numbers("x", []float64{1, 2}), table.Numbers("y", []float64{0, 1})))(t)
	var shown []string
	voter := answers(func(_ context.Context, cases learn.Cases) ([]float64, error) {
		shown = cases.Predictors.Names()
		return make([]float64, cases.Len()), nil
	})
	r := orFail(Trained(Record{Policy: Policy{Blind: true}}, voter, orFail(data.Select("x"))(t), []int{0, 1}))(t)
	orFail(r.Votes(t.Context(), data))(t)
	if !slices.Equal(shown, []string{"x"}) {
		t.Errorf("the voter was shown %q", shown)
	}
	if r.Save(filepath.Join(t.TempDir(), "rule")) == nil {
		t.Error("Go code was saved")
	}
}

func TestAPriceOfAnotherShapeIsRefused(t *testing.T) {
	var p Policy
	if err := json.Unmarshal([]byte(`{"prices":[{"multiplier":2.5}]}`), &p); err == nil {
		t.Errorf("it was read as %v", p.Prices)
	}
}
