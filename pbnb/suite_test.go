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

// TestSuite scores the default with its certificate, and a fit with no holdout, on the folds of
// docs/suite/score_peers.py, over seeds 1000 to 1004. They are told the payoffs alone.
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
	var all [3][]float64
	for _, task := range tasks {
		data := must(must(table.Read(filepath.Join(folder, task.File))).Drop(task.Exclude...))
		column, first, _ := strings.Cut(task.Outcome, "=")
		levels := columnOf(data, column).Levels()
		u := pbnb.Utility().Outcome(column, first, levels[oneIf(levels[0] == first)]).Payoffs(task.TP, task.FP, task.FN, task.TN)
		var means [3]float64
		const seeds = 5
		for seed := uint64(1000); seed < 1000+seeds; seed++ {
			savings, certified := savingsOf(t, pbnb.Gibbs(u).Seed(seed), u, data)
			onAllRows, _ := savingsOf(t, pbnb.Gibbs(u).NoHoldout().Seed(seed), u, data)
			means = [3]float64{means[0] + savings/seeds, means[1] + certified/seeds, means[2] + onAllRows/seeds}
		}
		for k, mean := range means {
			all[k] = append(all[k], mean)
		}
		t.Logf("%s: saves %.2f and certifies %.2f; with no holdout, saves %.2f", task.Name, means[0], means[1], means[2])
	}
	savings, certified, onAllRows := stat.Mean(all[0], nil), stat.Mean(all[1], nil), stat.Mean(all[2], nil)
	t.Logf("mean: saves %.2f and certifies %.2f; with no holdout, saves %.2f", savings, certified, onAllRows)
	if !(savings >= onAllRows-1.5 && certified >= savings-14) || len(tasks) == 8 && !(onAllRows >= 59.7) {
		t.Error("want the holdout to cost at most 1.5, a margin of at most 14, and on the eight tasks 59.7 with no holdout")
	}
}

// savingsOf returns the percentage of the way from the better constant rule to perfect
// foresight, when row i is tested in fold i mod 3, and the mean of what the folds' holdouts certify.
func savingsOf(t *testing.T, model pbnb.Learner, u pbnb.UtilityBuilder, data *table.Table) (savings, certified float64) {
	earns := earnings(u, data)
	var earned, acting, declining, perfect float64
	for fold := range 3 {
		var rows [2][]int
		for i := range data.Len() {
			rows[oneIf(i%3 == fold)] = append(rows[oneIf(i%3 == fold)], i)
		}
		fit := fitTo(t, model, must(data.Rows(rows[0])))
		if gain := fit.Headlines()[0]; fit.HeldOut != nil {
			certified += *gain.Lower / 3
			if !gain.Rigorous() {
				t.Error(gain)
			}
		}
		for j, d := range must(fit.Decide(must(data.Rows(rows[1])))) {
			i := rows[1][j]
			earned, perfect = earned+earns(i, d.Sign), perfect+max(earns(i, 1), earns(i, -1))
			acting, declining = acting+earns(i, 1), declining+earns(i, -1)
		}
	}
	room := perfect - max(acting, declining)
	return 100 * (earned - max(acting, declining)) / room, 100 * certified * float64(data.Len()) / room
}
