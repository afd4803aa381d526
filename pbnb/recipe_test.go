package pbnb

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A savedForm is a table as someone saved it, with what they did to fit it.
type savedForm struct {
	header  string
	lines   []string
	options []table.Option
	steps   []func(*table.Table) (*table.Table, error)
	values  *table.Table // What they meant, built without a reader or a formula.
}

func (f savedForm) text(rows []int) *strings.Reader {
	text := f.header
	for _, i := range rows {
		text += f.lines[i]
	}
	return strings.NewReader(text)
}

func (f savedForm) prepared(t testing.TB, rows []int) *table.Table {
	t.Helper()
	data, err := table.Parse(f.text(rows), f.options...)
	for _, step := range f.steps {
		if err == nil {
			data, err = step(data)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// drawForm saves 80 loans in one of some thousand ways. Few of its rows can be read
// rightly by themselves: 8.500 may be 8500, NA is Namibia, and 007 is not 7.
func drawForm(rng *rand.Rand) savedForm {
	one := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	separator, mark, unit, dayFirst := one(",", ";", "\t", "~"), one(".", ","), one("%", " €", ""), rng.IntN(2) == 0
	thousands, blank := one("", map[string]string{".": ",", ",": "."}[mark]), one("", "-9", "refused")
	line := func(cells ...string) string { return `"` + strings.Join(cells, `"`+separator+`"`) + "\"\n" }
	f := savedForm{header: line("sum", "rate", "land", "zip", "opened", "months", "status"), options: []table.Option{
		table.Separator(rune(separator[0])), table.Decimal(rune(mark[0])), table.DayFirst(dayFirst), table.Verbatim("land", "zip"), table.Missing("-9", "refused"),
	}}
	if rng.IntN(2) == 0 {
		f.header, f.options = line("a", "b", "c", "d", "e", "f", "g")+f.header, append(f.options, table.Header(2))
	}
	const n = 80
	numbers, texts := map[string][]float64{}, map[string][]string{}
	for range n {
		amount, eighths, day, month, months := 1000+250*rng.IntN(30), 1+rng.IntN(7), 1+rng.IntN(13), 1+rng.IntN(12), 6*(1+rng.IntN(8))
		land, zip := one("NA", "DE", "de", "FR"), one("007", "7", "1.10", "1.1")
		rate, rateCell := 1+float64(eighths)/8, fmt.Sprintf("1%s%d%s", mark, 125*eighths, unit)
		if unit == "%" {
			rate /= 100
		}
		date, early := fmt.Sprintf("%02d/%02d/2024", month, day), arith.Indicator(month < 7)
		if dayFirst {
			date = fmt.Sprintf("%02d/%02d/2024", day, month)
		}
		years, monthsCell := float64(months)/12, fmt.Sprint(months)
		if rng.IntN(6) == 0 {
			years, monthsCell = math.NaN(), one(blank, "999")
		}
		good := rng.NormFloat64()+early+arith.Indicator(land == "NA")+arith.Indicator(zip == "007")+float64(eighths)/4 > float64(amount)/2500
		status := one("late", "lost")
		if good {
			status = "paid"
		}
		f.lines = append(f.lines, line(fmt.Sprintf("%d%s%03d", amount/1000, thousands, amount%1000), rateCell, land, zip, date, monthsCell, status))
		for name, v := range map[string]float64{"amount": float64(amount), "rate": rate, "early": early, "months": years} {
			numbers[name] = append(numbers[name], v)
		}
		texts["land"], texts["zip"] = append(texts["land"], strings.Replace(land, "FR", "DE", 1)), append(texts["zip"], zip)
	}
	f.values, _ = table.New(table.Numbers("amount", numbers["amount"]), table.Numbers("rate", numbers["rate"]), table.Numbers("early", numbers["early"]),
		table.Numbers("months", numbers["months"]), table.Categories("land", texts["land"]), table.Categories("zip", texts["zip"]))
	derive := func(name, formula string) func(*table.Table) (*table.Table, error) {
		return func(t *table.Table) (*table.Table, error) { return t.Derive(name, formula) }
	}
	f.steps = append(f.steps,
		func(t *table.Table) (*table.Table, error) { return t.MarkMissing("months", "999") },
		func(t *table.Table) (*table.Table, error) { return t.Rename("sum", "amount") },
		derive("months", "months / 12"), derive("early", `opened < "2024-07-01"`), derive("land", `land == "FR" ? "DE" : land`), derive("good", `status == "paid"`),
		func(t *table.Table) (*table.Table, error) { return t.Drop("opened", "status") })
	return f
}

var lendingAmounts = Utility().Outcome("good", "1", "0").Payoffs("amount / 10", "-300", 0, 0)

func savedAndLoaded(t *testing.T, fit *Fit) *Rule {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	return orFail(Load(path))(t)
}

func TestOwnRowsGetTheFitsDecisions(t *testing.T) {
	learners := []Learner{ML(lendingAmounts), Forest(lendingAmounts).Trees(5), Gibbs(lendingAmounts).Particles(8).Prior(Prior().Degrees(1).Normal(1)).Lambda(20)}
	acted, decided := 0, 0
	for seed := range uint64(90) {
		rng := rand.New(rand.NewPCG(seed, 18))
		form := drawForm(rng)
		all := rng.Perm(len(form.lines))
		fit := orFail(learners[seed%3].Fit(t.Context(), form.prepared(t, all)))(t)
		rule := savedAndLoaded(t, fit)
		// Without its recipe, and on the values that were meant, nothing is read or derived.
		bare := fit.core.Record
		bare.Recipe = table.Recipe{}
		for _, rows := range [][]int{all, all[:1], all[1:3], all[3:8]} {
			want := orFail(newRule(bare).Decide(orFail(form.values.Rows(rows))(t)))(t)
			tables := map[string]*table.Table{"raw": orFail(table.Parse(form.text(rows), table.Like(rule.Recipe())))(t)}
			if len(rows) == len(all) {
				tables["prepared"] = form.prepared(t, rows)
			}
			for name, cases := range tables {
				if got, err := rule.Decide(cases); err != nil || !slices.Equal(got, want) {
					t.Fatalf("seed %d, %d %s rows: got %v, %v; want %v, from\n%s%s", seed, len(rows), name, got, err, want, form.header, form.lines[rows[0]])
				}
			}
			for _, d := range want {
				acted, decided = acted+max(d.Sign, 0), decided+1
			}
		}
	}
	if acted < decided/10 || acted > decided*9/10 {
		t.Errorf("%d of %d decisions were to act, which tests little", acted, decided)
	}
}

func TestRawRowsAreCertifiedLikePreparedOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 18))
	form, rows := drawForm(rng), rng.Perm(80)
	fit := orFail(ML(lendingAmounts).Blind().Exclude("amount").Fit(t.Context(), form.prepared(t, rows[:50])))(t)
	rule := savedAndLoaded(t, fit)
	raw := func(rows []int) *table.Table {
		return orFail(table.Parse(form.text(rows), table.Like(rule.Recipe())))(t)
	}
	// The baseline reads months as they are in the file, where the rule reads years.
	inMonths := orFail(orFail(raw(rows[:50]).Derive("good", `status == "paid"`))(t).Rename("sum", "amount"))(t)
	baseline := orFail(ML(lendingAmounts).Predictors("months", "zip").Fit(t.Context(), inMonths))(t)

	got := orFail(Certify(rule).Against(baseline).On(t.Context(), raw(rows[50:])))(t)
	if want := orFail(Certify(rule).On(t.Context(), form.prepared(t, rows[50:])))(t); !reflect.DeepEqual(got.Scores, want.Scores) {
		t.Errorf("raw rows score %v, and prepared ones %v", got.Scores, want.Scores)
	}
	if want := orFail(Certify(baseline).On(t.Context(), raw(rows[50:])))(t); got.Baselines[0].Score != want.Scores.Vote {
		t.Errorf("as a baseline it scores %v, and alone %v", got.Baselines[0].Score, want.Scores.Vote)
	}
	for want, subject := range map[string]Decider{"the very table": rule, "50 of the 50 rows": FittedOn(rule, raw(rows[:50]))} {
		if caveats := orFail(Certify(subject).On(t.Context(), raw(rows[:50])))(t).Headlines()[0].Caveats; !strings.Contains(strings.Join(caveats, ""), want) {
			t.Errorf("its own raw rows have the caveats %q, without %q", caveats, want)
		}
	}
	if a, b := orFail(fit.Subgroups(raw(rows), "early"))(t), orFail(fit.Subgroups(form.prepared(t, rows), "early"))(t); !reflect.DeepEqual(a.Groups, b.Groups) {
		t.Errorf("raw rows give the subgroups %v, and prepared ones %v", a.Groups, b.Groups)
	}
	// Of the 30 other rows, one differs from a fitted row only in the letter case of its land, and so counts as seen.
	sighted := orFail(ML(lendingAmounts).Fit(t.Context(), form.prepared(t, rows[:50])))(t)
	if a, b := orFail(sighted.Ranking(raw(rows)))(t), orFail(sighted.Ranking(form.prepared(t, rows)))(t); a.Scores.Rows != 29 || !slices.Equal(a.Curve, b.Curve) {
		t.Errorf("%d raw rows give the curve %v, and prepared ones %v", a.Scores.Rows, a.Curve, b.Curve)
	}
}

func TestACachedFitTakesTheRecipeOfItsOwnTable(t *testing.T) {
	options := job.Options{CacheDir: t.TempDir()}
	for _, c := range [][2]string{{"x;y\n1,5;1\n2,5;0\n3,5;1\n", "comma"}, {"x;y\n1.5;1\n2.5;0\n3.5;1\n", "point"}} {
		fit := orFail(ML(Utility().Outcome("y", "1", "0").ZeroOne()).Fit(t.Context(), parsedTable(t, c[0]), options))(t)
		if recipe := orFail(json.Marshal(fit.Recipe()))(t); !strings.Contains(string(recipe), c[1]) {
			t.Errorf("got %s, want a %s", recipe, c[1])
		}
	}
}

func TestPayoffsOfARuleNeedNotMeetEveryLevelAgain(t *testing.T) {
	payoffs := Utility().Outcome("y", "1", "0").Payoffs(`(kids == 0) + (home == "rent") + 1`, -1, 0, 0)
	const header = "kids,home,y\n"
	fit := orFail(ML(payoffs).Fit(t.Context(), parsedTable(t, header+strings.Repeat("0,rent,1\n3+,own,0\n3+,rent,1\n3+,own,1\n", 3))))(t)
	got := orFail(Certify(savedAndLoaded(t, fit)).On(t.Context(), parsedTable(t, header+"3+,RENT,1\n3+,Own,0\n")))(t)
	if always := got.Scores.Always[0].Payoff; always != (2-1)/2.0 {
		t.Errorf("always acting pays %g", always)
	}
}

func TestDoubtsSayWhatHappens(t *testing.T) {
	text := "used,euros,term,tenure,income,home,job,y\n"
	for i := range 200 {
		income, job := fmt.Sprint(i%7), []string{"fixed", "fixed", "temp", ""}[i%4]
		if i%9 == 0 {
			income = ""
		}
		text += fmt.Sprintf("%d%%,%d,%d,%d,%s,%s,%s,%d\n", i%100, 100+i*37%200*10, 12*(1+i%5), i*7%121, income, []string{"own", "own", "rent"}[i%3], job, i%11%2)
	}
	rule := savedAndLoaded(t, orFail(ML(Utility().Outcome("y", "1", "0").ZeroOne()).Fit(t.Context(), parsedTable(t, text)))(t))
	header, _, _ := strings.Cut(text, ",y")
	for rows, want := range map[string][]string{
		"100%,2500,72,130,3,RENT,temp\n":                      nil,
		"10,900,24,60,3,own,temp\n":                           {`"used" is written in plain numbers`, `"used" is far outside its fitted range of 0 to 0.99 in 1 of 1 values, such as 10.`},
		"5%,90000,24,60,3,own,temp\n":                         {`"euros" is far outside its fitted range of 100 to 2090`},
		"5%,900,2,60,3,own,temp\n":                            {`"term" is far outside`},
		strings.Repeat("50%,900,24,5,3,own,temp\n", 9):        nil,
		strings.Repeat("50%,900,24,5,3,own,temp\n", 10):       {`"tenure" has a median of 5 here`},
		"5%,900,,60,3,own,temp\n":                             {`"term" is missing in 1 of 1 rows, which took the median of the fit, 36.`},
		"5%,900,24,60,,own,\n":                                {`"income" is missing in 1 of 1 rows, which were treated like the fitted rows in which it was missing`, `"job" is missing in 1 of 1 rows, which were treated like the fitted`},
		"5%,900,24,60,3,,temp\n5%,900,24,60,3,houseboat,temp": {`"home" is missing in 1 of 2 rows, which were treated as its commonest level, "own"`, `"home" has an unseen level in 1 of 2`},
	} {
		got := orFail(rule.Doubts(parsedTable(t, header+"\n"+rows)))(t)
		if !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("%.60q: got %q, want %q", rows, got, want)
		}
	}
	if got := orFail(rule.Doubts(parsedTable(t, text)))(t); len(got) != 2 {
		t.Errorf("its own rows raise more than their two columns with gaps: %q", got)
	}
}
