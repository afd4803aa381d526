package pbnb_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// TestSuite scores the default, and the same with λ near 0, on the folds of
// docs/suite/score_peers.py, over three seeds.
func TestSuite(t *testing.T) {
	folder := os.Getenv("PBNB_SUITE")
	if folder == "" {
		t.Skip("set PBNB_SUITE to a folder with the tasks and tables of docs/suite")
	}
	var tasks []struct {
		Name, File, Outcome, TP, FP, FN, TN string
		Exclude                             []string
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "tasks.json"))), &tasks); err != nil {
		t.Fatal(err)
	}
	var all [2][]float64
	for _, task := range tasks {
		data := must(must(table.Read(filepath.Join(folder, task.File))).Drop(task.Exclude...))
		column, first, _ := strings.Cut(task.Outcome, "=")
		levels := columnOf(data, column).Levels()
		u := pbnb.Utility().Outcome(column, first, levels[oneIf(levels[0] == first)]).Payoffs(task.TP, task.FP, task.FN, task.TN)
		for k, model := range []pbnb.GibbsBuilder{pbnb.Gibbs(u), pbnb.Gibbs(u).Lambda(1e-6)} {
			var savings []float64
			for seed := range uint64(3) {
				savings = append(savings, savingsOf(t, model.Seed(seed), u, data))
			}
			all[k] = append(all[k], stat.Mean(savings, nil))
		}
		t.Logf("%s: %.1f, and %.1f with λ near 0", task.Name, all[0][len(all[0])-1], all[1][len(all[1])-1])
	}
	mean := stat.Mean(all[0], nil)
	if t.Logf("mean: %.2f, and %.2f with λ near 0", mean, stat.Mean(all[1], nil)); !(mean >= 59.7) {
		t.Error("want at least 59.7")
	}
}

// savingsOf returns the percentage of the way from the better constant rule to perfect
// foresight, when row i is tested in fold i mod 3.
func savingsOf(t *testing.T, model pbnb.Learner, u pbnb.UtilityBuilder, data *table.Table) float64 {
	earns := earnings(u, data)
	var earned, acting, declining, perfect float64
	for fold := range 3 {
		var rows [2][]int
		for i := range data.Len() {
			rows[oneIf(i%3 == fold)] = append(rows[oneIf(i%3 == fold)], i)
		}
		for j, d := range must(fitTo(t, model, must(data.Rows(rows[0]))).Decide(must(data.Rows(rows[1])))) {
			i := rows[1][j]
			earned, perfect = earned+earns(i, d.Sign), perfect+max(earns(i, 1), earns(i, -1))
			acting, declining = acting+earns(i, 1), declining+earns(i, -1)
		}
	}
	return 100 * (earned - max(acting, declining)) / (perfect - max(acting, declining))
}
