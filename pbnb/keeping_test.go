package pbnb

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

var insuring = Utility().Outcome("claim", "no", "yes").Actions("insure", "refuse").
	Pays("insure", "no", "premium").Pays("insure", "yes", "premium - 900")

func parsedTable(t testing.TB, text string) *table.Table {
	t.Helper()
	data, err := table.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// policies returns a file in which age 999 is a code, and zone looks like a number.
func policies(rows int) string {
	random := rand.New(rand.NewPCG(4, 2))
	text := "age,zone,premium,claim\n"
	for i := range rows {
		age, zone := 20+random.IntN(50), random.IntN(3)
		claim := []string{"no", "yes"}[int(arith.Indicator(random.Float64() < float64(70-age)/80+float64(zone)/10))]
		if i%10 == 0 {
			age = 999
		}
		text += fmt.Sprintf("%d,%s,%.2f,%s\n", age, []string{"01", "02", "city"}[zone], 200+300*random.Float64(), claim)
	}
	return text
}

func fitPolicies(t testing.TB, learner Learner) *Fit {
	t.Helper()
	data, err := parsedTable(t, policies(240)).MarkMissing("age", "999")
	if err == nil {
		data, err = data.AsCategory("zone")
	}
	if err != nil {
		t.Fatal(err)
	}
	fit, err := learner.Fit(context.Background(), data)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

// oneOfEachForm has a small learner for each shape that a saved rule can take.
var oneOfEachForm = map[string]Learner{
	"cloud":    Gibbs(insuring).Prior(Prior().Degrees(1).Normal(1), Prior().Stumps(1).Logistic()).Ladder(Ladder().Linear(3, 30)).Particles(16),
	"linear":   ML(insuring).Holdout(Random(0.3)),
	"gaussian": PBNP(insuring).Starts(1).Lambda(100),
	"trees":    Forest(insuring).Trees(3).MinLeaf(25),
	"constant": Constant(insuring),
	"effects":  Gibbs(Utility().Treatment("claim", "yes", 0.5).Reward("premium", 200, 500).Cost(`zone == "city" ? 2 : 1`)),
}

// decisionBits spells every decision on the raw file exactly.
func decisionBits(t testing.TB, rule *Rule) string {
	t.Helper()
	decisions, err := rule.Decide(parsedTable(t, policies(300)))
	if err != nil {
		t.Error(err)
	}
	var bits strings.Builder
	for _, d := range decisions {
		fmt.Fprintf(&bits, "%d %s %x;", d.Sign, d.Action, math.Float64bits(d.VoteShare))
	}
	return bits.String()
}

func TestLoadedInAnotherProcess(t *testing.T) {
	const variable = "PBNB_TEST_RULE"
	if path := os.Getenv(variable); path != "" {
		rule, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(decisionBits(t, rule))
		return
	}
	for name, learner := range oneOfEachForm {
		fit, path := fitPolicies(t, learner), filepath.Join(t.TempDir(), name)
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLoadedInAnotherProcess$")
		// It also stands in for another processor: one core, without vector instructions.
		other.Env = append(os.Environ(), variable+"="+path, "GOMAXPROCS=1", "GODEBUG=cpu.fma=off,cpu.avx2=off,cpu.avx512f=off")
		out, err := other.Output()
		if got, _, _ := strings.Cut(string(out), "\n"); err != nil || got != decisionBits(t, fit.Rule) {
			t.Errorf("%s decides differently there: %v, %.200s", name, err, out)
		}
	}
}

func TestLoadedRuleDecidesConcurrently(t *testing.T) {
	for name, learner := range oneOfEachForm {
		fit, path := fitPolicies(t, learner), filepath.Join(t.TempDir(), name)
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		rule, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		want := decisionBits(t, fit.Rule) + fit.Rule.String()
		var users sync.WaitGroup
		for range 6 {
			users.Go(func() {
				if decisionBits(t, rule)+rule.String() != want || rule.Save(path) != nil {
					t.Errorf("%s differs under concurrent use", name)
				}
			})
		}
		users.Wait()
	}
}

func TestNewRowsNeedNotResembleTheFile(t *testing.T) {
	rule := fitPolicies(t, oneOfEachForm["gaussian"]).Rule
	share := func(text string, want ...Unfamiliar) float64 {
		t.Helper()
		data := parsedTable(t, text)
		decisions, err := rule.Decide(data)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := rule.Unfamiliar(data); !slices.Equal(got, want) {
			t.Errorf("%q: counted %v, want %v", text, got, want)
		}
		return decisions[0].VoteShare
	}
	const header = "age,zone,premium\n"
	usual := share(header + "45,02,350\n30,city,300\n30,city,300\n30,city,300\n")
	for _, text := range []string{header + "45,02,350\n", header + "45,2,350\n", "PREMIUM;note;Zone;age\n350,00 €;x;02;45\n"} {
		if got := share(text); got != usual {
			t.Errorf("%q: share %v, want %v", text, got, usual)
		}
	}
	blank := share(header+",02,350\n", Unfamiliar{Column: "age", Missing: 1})
	if coded := share(header+"999,02,350\n", Unfamiliar{Column: "age", Missing: 1}); coded != blank || blank == usual {
		t.Errorf("age 999 gives %v, a blank %v and age 45 %v", coded, blank, usual)
	}
	commonest := share(header + "45," + rule.core.Encoder.Sources[1].Levels[0] + ",350\n")
	if got := share(header+"45,moon,350\n", Unfamiliar{Column: "zone", Unseen: 1}); got != commonest {
		t.Errorf("an unseen level gives %v, and the commonest %v", got, commonest)
	}
	for text, want := range map[string]string{"zone,premium\n01,3\n": `"age"`, header + "old,01,3\n": `"old"`, header + "45,01,\n": `row 1 has no value in column "premium"`} {
		if _, err := rule.Decide(parsedTable(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func savedContent(t testing.TB, name string) []byte {
	t.Helper()
	content, err := json.Marshal(&fitPolicies(t, oneOfEachForm[name]).core.Record)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// loadContent gives content a valid checksum, and opens it as Load does.
func loadContent(content []byte) (*Rule, error) {
	file, err := rule.Format.Marshal(json.RawMessage(content))
	var r rule.Record
	if err == nil {
		err = rule.Format.Unmarshal(file, &r)
	}
	if err == nil {
		err = checkRecord(&r)
	}
	if err != nil {
		return nil, err
	}
	return newRule(r), nil
}

// useLoaded requires that a rule which opens can be used, shown and saved.
func useLoaded(t *testing.T, content []byte, rows *table.Table) (opened bool) {
	t.Helper()
	loaded, err := loadContent(content)
	if err != nil {
		return false
	}
	_ = loaded.String() + loaded.Utility().String()
	if _, err := rule.Format.Marshal(&loaded.core.Record); err != nil {
		t.Fatalf("it cannot be saved again: %v", err)
	}
	decisions, err := loaded.Decide(rows) // It may need other columns.
	if _, errDoubts := loaded.Doubts(rows); err == nil && (errDoubts != nil || len(decisions) != rows.Len()) {
		t.Fatalf("%d decisions for %d rows, and %v, from %s", len(decisions), rows.Len(), errDoubts, content)
	}
	_, _ = loaded.Forecast(rows) // It may refuse, and must not panic.
	_, _ = Certify(loaded).On(t.Context(), rows)
	policy := loaded.core.Policy
	for _, d := range decisions {
		// Only a ceiling, a draw or a tie can keep a case from following its majority.
		excused := d.Action == Undecided && policy.Ceilings != nil || policy.Band > 0 && d.VoteShare > 0 && d.VoteShare < 1 ||
			policy.Tie != nil && d.VoteShare == 0.5
		if !(d.VoteShare >= 0 && d.VoteShare <= 1) || !excused && (d.Sign == 1) != (d.VoteShare > 0.5) {
			t.Fatalf("decision %+v from %s", d, content)
		}
	}
	return true
}

// Every number and every list is made absurd in turn, under a valid checksum.
func TestNoIndexOrSizeIsTrusted(t *testing.T) {
	rows := parsedTable(t, policies(3))
	for name := range oneOfEachForm {
		content := savedContent(t, name)
		refused := 0
		for _, at := range regexp.MustCompile(`[:,\[](-?\d[\d.e-]*|\[[^\[\]]*\]|"f\d\d:[^"]*")`).FindAllSubmatchIndex(content, -1) {
			for _, absurd := range []string{"-2", "0", "7", "2147483647", "1e308", "null", "[]", "[null]", `"f32:"`, `"f32:AACAPw=="`} {
				if !useLoaded(t, slices.Concat(content[:at[2]], []byte(absurd), content[at[3]:]), rows) {
					refused++
				}
			}
		}
		if !useLoaded(t, content, rows) || refused == 0 {
			t.Errorf("%s: the file itself does not open, or no change was refused", name)
		}
	}
}

// The same, for the statement and the policy of rules with further actions and constraints.
func TestNoPriceOrConstraintIsTrusted(t *testing.T) {
	rows := parsedTable(t, "age,zone,premium,claim,policy_id,distance\n30,01,250,no,p1,5\n60,02,400,yes,p2,50\n45,city,300,no,p3,90\n")
	for name := range constrainedRules {
		content, refused := fixtureContent(t, name), 0
		if _, err := orFail(loadContent(content))(t).Decide(rows); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		from, to := strings.Index(string(content), `"payoffs":`), strings.Index(string(content), `"certificates":`)
		for _, part := range []string{`-?\d[\d.e-]*`, `\[[^\[\]]*\]`} {
			for _, at := range regexp.MustCompile(`[:,\[](`+part+`)`).FindAllSubmatchIndex(content[from:to], -1) {
				for _, absurd := range []string{"-2", "0", "7", "1e308", "null", "[]", "[null]"} {
					if !useLoaded(t, slices.Concat(content[:from+at[2]], []byte(absurd), content[from+at[3]:]), rows) {
						refused++
					}
				}
			}
		}
		if refused == 0 {
			t.Errorf("%s: no change was refused", name)
		}
	}
}

func TestSmallFileCannotAskForMuchMemory(t *testing.T) {
	wide := `{"basis":[` + strings.Repeat("[],", 5000) + `[]]},`
	content := strings.Replace(string(savedContent(t, "linear")), `"classes":[`, `"classes":[`+strings.Repeat(wide, 41), 1)
	if _, err := loadContent([]byte(content)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	for name := range oneOfEachForm {
		f.Add(savedContent(f, name))
	}
	for _, name := range []string{"boosted", "budget", "trial"} {
		f.Add(orFail(json.Marshal(&orFail(Load(filepath.Join("testdata", "format2", name+".rule")))(f).core.Record))(f))
	}
	for name := range constrainedRules {
		f.Add(fixtureContent(f, name))
	}
	// A rule of few weights, so that most changes fall on its recipe and ranges.
	form := drawForm(rand.New(rand.NewPCG(2, 18)))
	f.Add(orFail(json.Marshal(&orFail(ML(lendingAmounts).Fit(f.Context(), form.prepared(f, sampling.All(80))))(f).core.Record))(f))
	rows := parsedTable(f, policies(3))
	f.Fuzz(func(t *testing.T, content []byte) {
		if useLoaded(t, content, rows) {
			rule, _ := loadContent(content)
			if raw, err := table.Parse(form.text(sampling.All(12)), table.Like(rule.Recipe())); err == nil {
				useLoaded(t, content, raw)
			}
		}
		if rule.Format.Unmarshal(content, &rule.Record{}) == nil {
			t.Error("content without a checksum was opened")
		}
	})
}
