package trees

import (
	"bytes"
	"encoding/base64"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var testStyles = []BoostStyle{{Leaves: 8, Rounds: 300, Features: 1, Tolerance: 1e-3}, {Leaves: 31, Rounds: 300, Features: 1, Random: true, Tolerance: 1e-3}}

// simulate has two numbers, the second with gaps, and a category of six levels. It
// returns the true log odds too.
func simulate(n int, seed uint64, logOdds func(x, gappy float64, level int) float64) (*Boosting, []float64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	grid := make([]float64, 1000)
	for i := range grid {
		grid[i] = float64(i)/500 - 1
	}
	task := &Boosting{
		Features: []Feature{NumberFeature(0, grid, false), NumberFeature(1, grid, true), LevelFeature(2, 6)},
		Orders:   []Order{Ordered, Ordered, Unordered},
		Weights:  slices.Repeat([]float64{1}, n), Start: make([]float64, n), Parts: make([][]int32, 5),
	}
	var truth []float64
	for i := range n {
		x, gappy, level := 2*rng.Float64()-1, 2*rng.Float64()-1, rng.IntN(6)
		if rng.IntN(5) == 0 {
			gappy = math.NaN()
		}
		for f, v := range []float64{x, gappy, float64(level)} {
			task.Bins = append(task.Bins, task.Features[f].Bin(v))
		}
		truth = append(truth, logOdds(x, gappy, level))
		task.Y = append(task.Y, rng.Float64() < 1/(1+math.Exp(-truth[i])))
		task.Parts[i%5] = append(task.Parts[i%5], int32(i))
	}
	return task, truth
}

func train(t *testing.T, task *Boosting, style BoostStyle) BoostResult {
	t.Helper()
	r, err := task.Train(t.Context(), style, func(float64) {})
	if err == nil {
		err = r.Model.Check(3)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func crossed(x, gappy float64, level int) float64 {
	if math.IsNaN(gappy) {
		return 1.5
	}
	return 2 * x * float64(2*(level%2)-1)
}

func TestBoostersLearnGapsLevelsAndInteractions(t *testing.T) {
	task, _ := simulate(5000, 1, crossed)
	fresh, truth := simulate(2000, 2, crossed)
	for _, style := range testStyles {
		m := train(t, task, style).Model
		scores := m.Scores(fresh.Bins, len(truth))
		if r := stat.Correlation(scores, truth, nil); !(r >= 0.95) {
			t.Errorf("%+v: the scores have a correlation of %.3f with the true log odds", style, r)
		}
	}
}

func TestScoresAgreeWithAPlainWalkAndSurviveText(t *testing.T) {
	task, _ := simulate(700, 3, crossed)
	m := train(t, task, testStyles[1]).Model
	want := make([]float64, 700)
	for _, original := range append(m.Trees, BinnedTree{newLeaf(0, 0)}) {
		var tree BinnedTree
		if text, err := original.MarshalText(); err != nil || tree.UnmarshalText(text) != nil {
			t.Fatal("a tree does not survive as text")
		}
		for i := range want {
			node := tree[0]
			for !node.isLeaf() {
				node = tree[int(node.Child)+int(node.Bits>>task.Bins[3*i+int(node.Feature)]&1)]
			}
			want[i] += math.Float64frombits(node.Bits)
		}
	}
	for _, n := range []int{1, fewRows - 1, fewRows, 65, setRows, 700} {
		if len(m.Trees) == 0 || !slices.Equal(m.Scores(task.Bins[:3*n], n), want[:n]) {
			t.Errorf("the scores of %d trees on %d rows differ from those of a plain walk", len(m.Trees), n)
		}
	}
}

func TestDamagedTreesAreRefused(t *testing.T) {
	text, err := BinnedTree{newTest(300, 0b0110|1<<GapBin, 1), newLeaf(1, 0.5), newLeaf(2, -2)}.MarshalText()
	raw, _ := base64.StdEncoding.DecodeString(string(text))
	if want := []byte{0xad, 2, 0x81, 0x83, 63, 0, 0, 0, 0, 0x3f, 0, 0, 0, 0, 0xc0}; err != nil || !slices.Equal(raw, want) {
		t.Fatalf("the tree is saved as %x, want %x: %v", raw, want, err)
	}
	damaged := [][]byte{append(raw, 0), bytes.Repeat([]byte{1, 1}, 70_000), {0xff, 0xff, 0x7f, 1}}
	for end := range raw {
		damaged = append(damaged, raw[:end])
	}
	for _, raw := range damaged {
		if new(BinnedTree).UnmarshalText(base64.StdEncoding.AppendEncode(nil, raw)) == nil {
			t.Errorf("%.20x: no error", raw)
		}
	}
}

// One split of each feature is tried by brute force, on the rows of the first tree.
func TestTheFirstSplitIsTheBestOne(t *testing.T) {
	task, _ := simulate(400, 4, func(x, _ float64, _ int) float64 { return 3 * x })
	task.Orders[2] = Ordered
	b := task.newBooster(BoostStyle{Leaves: 2, Features: 1}, 0, 0)
	b.round()
	best := 0.0
	for f := range 3 {
		for cut := range 2 * MaxBins {
			var slope, curve [2]float64
			for _, i := range b.rows {
				bin, side := int(b.row(i)[f]), 0
				if bin == GapBin && cut%2 == 1 || bin != GapBin && bin > cut/2 {
					side = 1
				}
				slope[side], curve[side] = slope[side]+map[bool]float64{true: -0.5, false: 0.5}[b.Y[i]], curve[side]+0.25
			}
			score := func(slope, curve float64) float64 { return slope * slope / (curve + leafRidge) }
			best = max(best, score(slope[0], curve[0])+score(slope[1], curve[1])-score(slope[0]+slope[1], curve[0]+curve[1]))
		}
	}
	if got := slices.Max(b.importance); !(math.Abs(got-best) < 1e-9) {
		t.Errorf("the split gains %g, and the best gains %g", got, best)
	}
}

func TestNoiseStopsGrowthAndDoesNotReachOutOfFoldScores(t *testing.T) {
	task, _ := simulate(2000, 5, func(float64, float64, int) float64 { return 0 })
	if r := train(t, task, testStyles[1]); len(r.Model.Trees) > 5*stage {
		t.Errorf("%d trees were grown on noise", len(r.Model.Trees))
	}
	task, truth := simulate(2000, 5, crossed)
	r := train(t, task, testStyles[1])
	surprise := make([]float64, len(truth))
	for i, y := range task.Y {
		surprise[i] = map[bool]float64{true: 1}[y] - 1/(1+math.Exp(-truth[i]))
	}
	own, unseen := stat.Correlation(r.Model.Scores(task.Bins, 2000), surprise, nil), stat.Correlation(r.OutOfFold, surprise, nil)
	if !(own >= 0.1) || !(math.Abs(unseen) <= 0.07) {
		t.Errorf("the rows' luck has a correlation of %.3f with the model's scores, and %.3f with those out of fold", own, unseen)
	}
}

func TestTheResultDoesNotDependOnTheCores(t *testing.T) {
	task, _ := simulate(500, 6, crossed)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := train(t, task, testStyles[1])
	runtime.GOMAXPROCS(4)
	if !reflect.DeepEqual(one, train(t, task, testStyles[1])) {
		t.Error("one core and four grow different trees")
	}
}

func TestCheckRefusesMalformedTrees(t *testing.T) {
	for name, tree := range map[string]BinnedTree{
		"empty":                {},
		"a loop":               {newTest(0, 1, 0), newLeaf(1, 0)},
		"a leaf that leads on": {newLeaf(1, 0), newLeaf(1, 0)},
		"no such child":        {newTest(0, 1, 1), newLeaf(1, 0)},
		"no feature":           {newTest(1, 1, 1), newLeaf(1, 0), newLeaf(2, 0)},
		"NaN":                  {newLeaf(0, math.NaN())},
	} {
		if m := (Boosted{Features: []Feature{{}}, Trees: []BinnedTree{tree}}); m.Check(1) == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
