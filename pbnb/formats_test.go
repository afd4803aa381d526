package pbnb

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

var addRules = flag.Bool("add-rules", false, "save the kinds of rule that testdata lacks")

// The files in testdata/format1, format2 and format3 stand for rules that users have saved.
// They are never rewritten: each must keep opening whole, and deciding as it did on
// rows.csv, or on its own .csv file, whose decisions its .sha256 file digests.
func TestEveryFormatKeepsOpening(t *testing.T) {
	// A kind with a learner can be added, in the newest format.
	kinds := map[string]Learner{
		"format3/cautious": Gibbs(insuring.Cautious("refuse")).Particles(4).Lambda(20).Holdout(Random(0.5)),
		"format3/caveats":  ML(insuring.MaxRegret(largestPolicyRegret(t))).Holdout(Last(0.3)),
		"format3/recipe":   ML(lendingAmounts),
		"format3/budget":   Gibbs(insuring.Budget(0.4)).Particles(4).Holdout(Random(0.5)),
		"format3/trial":    ML(Utility().Treatment("claim", "yes", 0.5).Reward("premium", 200, 500).Cost(-10)).Holdout(Random(0.5)),
		"format3/boosted":  Gibbs(insuring).Prior(Prior().Degrees(0).Boosted(), Prior().Bumps(3).Informed(), Prior().Bumps(3).Rising("age").Informed()).Particles(4).Lambda(20),
	}
	for _, name := range strings.Fields("blind cloud constant full gaussian guided linear mu occam ordered pb-gp recursive trees") {
		kinds["format1/"+name] = nil
	}
	for _, name := range strings.Fields("boosted budget cautious caveats reasons recipe trial") {
		kinds["format2/"+name] = nil
	}
	text, err := os.ReadFile("testdata/format1/rows.csv")
	if err != nil {
		t.Fatal(err)
	}
	digest := func(rule *Rule, path string) string {
		rows, err := table.Read(path+".csv", table.Like(rule.Recipe()))
		if errors.Is(err, fs.ErrNotExist) {
			rows = parsedTable(t, string(text))
		}
		decisions, err := rule.Decide(rows)
		if err != nil {
			t.Fatal(err)
		}
		h := sha256.New()
		for _, d := range decisions {
			fmt.Fprintf(h, "%d %s %x\n", d.Sign, d.Action, d.VoteShare)
		}
		return fmt.Sprintf("%x\n", h.Sum(nil))
	}
	for name, learner := range kinds {
		path := filepath.Join("testdata", name+".rule")
		if _, err := os.Stat(path); *addRules && learner != nil && errors.Is(err, fs.ErrNotExist) {
			var fit *Fit
			if name == "format3/recipe" {
				fit = fitRawForm(t, learner, path+".csv")
			} else {
				fit = fitPolicies(t, learner)
			}
			if err := errors.Join(fit.Save(path), os.WriteFile(path+".sha256", []byte(digest(fit.Rule, path)), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		rule, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if want, _ := os.ReadFile(path + ".sha256"); digest(rule, path) != string(want) {
			t.Errorf("%s no longer decides as it did", name)
		}
		var stored struct{ Content map[string]any }
		var kept map[string]any
		file, _ := os.ReadFile(path)
		again, _ := json.Marshal(&rule.core.Record)
		if err := errors.Join(json.Unmarshal(file, &stored), json.Unmarshal(again, &kept)); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(inNewestFormat(name, stored.Content), kept) {
			t.Errorf("%s does not open whole", name)
		}
	}
}

// inNewestFormat returns what the content of a fixture must be once it is open.
func inNewestFormat(name string, content map[string]any) map[string]any {
	if strings.HasPrefix(name, "format3/") {
		return content
	}
	policy := map[string]any{}
	for _, key := range []string{"blind", "guard"} {
		if value, ok := content[key]; ok {
			policy[key] = value
		}
		delete(content, key)
	}
	if threshold, ok := content["threshold"]; ok {
		policy["prices"] = []any{map[string]any{"multiplier": threshold, "usage": []any{[]any{1.0, 1.0}, []any{0.0, 0.0}}}}
		delete(content, "threshold")
	}
	if len(policy) > 0 {
		content["policy"] = policy
	}
	switch name {
	case "format1/guided", "format1/linear", "format1/trees", "format2/cautious", "format2/caveats":
		content["forecasts"] = true
	case "format1/ordered":
		content["forecasts"] = true
		content["caveats"] = []any{sampling.OrderCaveat("Last(0.3)")}
	}
	return content
}

// fitRawForm fits a file that needs every part of a recipe, and writes some of its rows,
// with one label in another letter case.
func fitRawForm(t *testing.T, learner Learner, path string) *Fit {
	t.Helper()
	form := drawForm(rand.New(rand.NewPCG(2, 18)))
	rows := strings.ReplaceAll(form.header+strings.Join(form.lines[:12], ""), `"FR"`, `"fr"`)
	if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	return orFail(learner.Fit(t.Context(), form.prepared(t, sampling.All(len(form.lines)))))(t)
}

// largestPolicyRegret is what a user would copy from the table of fitPolicies.
func largestPolicyRegret(t *testing.T) float64 {
	t.Helper()
	return fitPolicies(t, Constant(insuring)).Data.MaxRegret
}

func TestSavedRulesKeepTheirCaveats(t *testing.T) {
	rows, err := parsedTable(t, policies(240)).MarkMissing("age", "999")
	if err != nil {
		t.Fatal(err)
	}
	backwards := sampling.All(rows.Len())
	slices.Reverse(backwards)
	if rows, err = rows.Rows(backwards); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, caveat string }{
		{"format1/ordered", "ordered or grouped"},
		{"format2/caveats", "ordered or grouped"},
		{"format2/caveats", "largest regret"},
		{"format2/cautious", "the very table"}, // The fingerprint of the rows must never change.
	} {
		rule, err := Load(filepath.Join("testdata", c.name+".rule"))
		if err != nil {
			t.Fatal(err)
		}
		result, err := Certify(rule).On(t.Context(), rows)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(result.Headlines()[0].Caveats, "\n"); !strings.Contains(got, c.caveat) {
			t.Errorf("%s: the caveats lack %q:\n%s", c.name, c.caveat, got)
		}
	}
}
