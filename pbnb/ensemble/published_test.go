package ensemble

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/table"
)

type examples struct {
	x [][]float64
	y []int
}

// readMLBench reads the CSV file in PBNB_MLBENCH whose name starts with the
// given one, in any letter case.
func readMLBench(tb testing.TB, name string) examples {
	tb.Helper()
	dir := os.Getenv("PBNB_MLBENCH")
	if dir == "" {
		tb.Skip("set PBNB_MLBENCH to a folder with LetterRecognition.csv, Satellite.csv and Shuttle.csv: see docs/votes.md")
	}
	files := must(os.ReadDir(dir))
	at := slices.IndexFunc(files, func(f os.DirEntry) bool {
		lower := strings.ToLower(f.Name())
		return strings.HasPrefix(lower, strings.ToLower(name)) && strings.HasSuffix(lower, ".csv")
	})
	if at < 0 {
		tb.Fatalf("PBNB_MLBENCH has no file %s*.csv", name)
	}
	data := must(table.Read(filepath.Join(dir, files[at].Name())))
	e := examples{x: make([][]float64, data.Len()), y: make([]int, data.Len())}
	for j, c := range data.Columns() {
		isLabel := slices.Contains([]string{"lettr", "classes", "Class"}, c.Name()) || c.Kind() != table.Number
		if j == 0 && !isLabel && len(c.Levels()) == data.Len() {
			continue // R's row names.
		}
		for r := range data.Len() {
			if isLabel {
				e.y[r] = c.Code(r)
			} else {
				e.x[r] = append(e.x[r], c.Float(r))
			}
		}
	}
	return e
}

// split keeps a fifth of each class for testing, as the authors do.
func (e examples) split(seed uint64) (train, test examples) {
	seen := map[int]int{}
	for _, r := range rand.New(rand.NewPCG(seed, 5)).Perm(len(e.y)) {
		part := &train
		seen[e.y[r]]++
		if seen[e.y[r]]%5 == 0 {
			part = &test
		}
		part.x, part.y = append(part.x, e.x[r]), append(part.y, e.y[r])
	}
	return train, test
}

// TestPublishedForests repeats the experiment of Masegosa and others (2020) and
// Wu and others (2021), on the mean of ten splits.
func TestPublishedForests(t *testing.T) {
	const splits = 10
	bounds := []Method{FirstOrder, Tandem, CCTND}
	for _, published := range []struct {
		name      string
		testError float64
		bounds    [3]float64
	}{
		{"Letter", .0378, [3]float64{.3858, .4504, .4513}},
		{"Satellite", .0828, [3]float64{.3762, .4902, .4851}},
		{"Shuttle", .0002, [3]float64{.0026, .0078, .0083}},
	} {
		t.Run(published.name, func(t *testing.T) {
			data := readMLBench(t, published.name)
			var equal, rows float64
			var upper, loss, worth [3]float64
			for seed := range uint64(splits) {
				train, test := data.split(seed)
				forest := must(RandomForest().Seed(seed).Fit(t.Context(), train.x, train.y))
				c := must(Majority().Compare(t.Context(), forest.OutOfBag(), must(forest.Ballots(test.x, test.y)), bounds))
				equal, rows = equal+c.Equal.TestLoss/splits, float64(c.TestRows)
				for k, w := range c.Optimised {
					upper[k] += *w.Certificate.Upper / splits
					loss[k] += w.TestLoss / splits
					worth[k] += 1 / floats.Dot(w.Weights, w.Weights) / splits
				}
			}
			t.Logf("test error %.5f (published %.4f); bounds %.4f (published %.4f); test error at their weights %.5f", equal, published.testError, upper, published.bounds, loss)
			t.Logf("the weights are worth %.0f equal trees", worth)
			// One test set's standard error, since the ten overlap.
			noise := math.Sqrt(equal * (1 - equal) / rows)
			near(t, "test error of equal weights", equal, published.testError, 3*noise)
			for k, m := range bounds {
				if !(upper[k] <= published.bounds[k]+0.02) || !(upper[k] >= loss[k]) {
					t.Errorf("%s: the bound is %.4f, want from the test error, %.4f, to %.4f + 0.02", m, upper[k], loss[k], published.bounds[k])
				}
			}
			if !(loss[0] > equal) {
				t.Errorf("first-order weights err %.5f, want more than equal weights' %.5f", loss[0], equal)
			}
			// Tandem weights do cost a little on Letter, with scikit-learn's trees too.
			if !(loss[1] <= equal+2*noise) {
				t.Errorf("tandem weights err %.5f, want within test noise of equal weights' %.5f", loss[1], equal)
			}
		})
	}
}

func BenchmarkMLBench(b *testing.B) {
	for _, name := range []string{"Letter", "Satellite", "Shuttle"} {
		train, _ := readMLBench(b, name).split(0)
		var ballots *Ballots
		grow := func() { ballots = must(RandomForest().Fit(b.Context(), train.x, train.y)).OutOfBag() }
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"Fit", grow},
			{"Pack", func() { ballots.pack() }},
			{"Pairs", func() { must(count(b.Context(), ballots)) }},
		} {
			b.Run(name+"/"+step.name, func(b *testing.B) {
				if ballots == nil {
					grow()
				}
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
