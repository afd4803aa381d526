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

var testStyles = []BoostStyle{
	{Leaves: 8, Rounds: 300, Rate: 0.1, Features: 1, Rows: 0.7, Cuts: MaxBins, Ridge: 1, Least: 0.5, Patience: 25, Tolerance: 1e-3},
	{Leaves: 31, Rounds: 300, Rate: 0.1, Features: 1, Rows: 0.7, Cuts: 1, Ridge: 1, Least: 0.5, Patience: 25, Tolerance: 1e-3, Finish: 0.3},
}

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

// anyTree splits leaves at random, by any sets of bins.
func anyTree(rng *rand.Rand, leaves int) BinnedTree {
	tree := BinnedTree{newLeaf(0, 0)}
	for len(tree) < 2*leaves-1 {
		if k, end := rng.IntN(len(tree)), len(tree); tree[k].IsLeaf() {
			tree[k] = newTest(rng.IntN(3), rng.Uint64(), end)
			tree = append(tree, newLeaf(end, float64(rng.Float32())), newLeaf(end+1, float64(rng.Float32())))
		}
	}
	return tree
}

func TestScoresAgreeWithAPlainWalkAndSurviveText(t *testing.T) {
	task, _ := simulate(700, 3, crossed)
	m := train(t, task, testStyles[1]).Model
	rng := rand.New(rand.NewPCG(3, 3))
	for _, leaves := range []int{1, 2, 130, mostLeaves, mostLeaves + 1} {
		m.Trees = append(m.Trees, anyTree(rng, leaves))
	}
	task, _ = simulate(blockRows+70, 3, crossed)
	want := make([]float64, len(task.Y))
	for _, original := range m.Trees {
		var tree BinnedTree
		if text, err := original.MarshalText(); err != nil || tree.UnmarshalText(text) != nil {
			t.Fatal("a tree does not survive as text")
		}
		for i := range want {
			node := tree[0]
			for !node.IsLeaf() {
				node = tree[int(node.Child)+int(node.Bits>>task.Bins[3*i+int(node.Feature)]&1)]
			}
			want[i] += math.Float64frombits(node.Bits)
		}
	}
	for _, n := range []int{1, fewRows - 1, fewRows, 65, blockRows, len(want)} {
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

// Every split of each feature is tried by brute force, on the rows of the first tree.
func TestTheFirstSplitIsTheBestOne(t *testing.T) {
	for name, logOdds := range map[string]func(x, gappy float64, level int) float64{
		"a cut":       func(x, _ float64, _ int) float64 { return 3 * x },
		"gaps below":  func(_, gappy float64, _ int) float64 { return map[bool]float64{true: 2, false: -2}[gappy > 0.3] },
		"gaps above":  func(_, gappy float64, _ int) float64 { return map[bool]float64{true: 2, false: -2}[gappy < 0.3] },
		"gaps alone":  func(_, gappy float64, _ int) float64 { return map[bool]float64{true: 2, false: -2}[math.IsNaN(gappy)] },
		"some levels": func(_, _ float64, level int) float64 { return map[int]float64{3: 3, 5: 1}[level] },
	} {
		task, _ := simulate(400, 4, logOdds)
		style := testStyles[0]
		style.Leaves = 2
		b := newBooster(task.binned(), style, 0)
		b.rounds(t.Context(), 1)
		best := 0.0
		for f := range 3 {
			for cut := range 2 * MaxBins {
				var slope, curve [2]float64
				for _, it := range b.items {
					bin, side := int(b.columns[f][it.row]), 0
					if f == 2 && bin == cut || f < 2 && (bin == GapBin && cut%2 == 1 || bin != GapBin && bin > cut/2) {
						side = 1
					}
					slope[side] += it.pair.slope() / b.unit
					curve[side] += it.pair.curve() / b.unit
				}
				score := func(slope, curve float64) float64 { return slope * slope / (curve + style.Ridge) }
				best = max(best, score(slope[0], curve[0])+score(slope[1], curve[1])-score(slope[0]+slope[1], curve[0]+curve[1]))
			}
		}
		if got := slices.Max(b.importance); !(math.Abs(got-best) < 1e-9) || !(best > 10) {
			t.Errorf("%s: the split gains %g, and the best gains %g", name, got, best)
		}
	}
}

// Over many draws, the rows' sums are those of the exact derivatives of all the training rows.
func TestDrawnRowsStandForAll(t *testing.T) {
	task, truth := simulate(1000, 7, crossed)
	for i := range truth {
		task.Start[i], task.Weights[i] = 3*truth[i]+1, float64(i%3)
	}
	b := newBooster(task.binned(), testStyles[0], 0)
	var slope, curve [2]float64 // Wanted, and then drawn.
	for j := b.test.to; j < len(truth); j++ {
		if p := 1 / (1 + math.Exp(-b.score[j])); b.targets[j] == 0 {
			slope[0], curve[0] = slope[0]+b.weights[j]*p, curve[0]+b.weights[j]*p*(1-p)
		}
	}
	const draws = 400
	rows := 0
	for range draws {
		b.draw()
		rows += len(b.items)
		for _, it := range b.items {
			if b.targets[it.row] == 0 {
				slope[1], curve[1] = slope[1]+it.pair.slope()/b.unit/draws, curve[1]+it.pair.curve()/b.unit/draws
			}
		}
	}
	if !(math.Abs(slope[1]/slope[0]-1) < 0.01 && math.Abs(curve[1]/curve[0]-1) < 0.01) || rows > draws*400 {
		t.Errorf("the slopes are %.2f and the curvatures %.2f, on %d of 800 rows", slope, curve, rows/draws)
	}
}

func TestABinCountsTheCutsBelow(t *testing.T) {
	var f Feature
	for len(f.Cuts) < GapBin {
		for x := -1.0; x <= GapBin; x += 0.5 {
			if want, _ := slices.BinarySearch(f.Cuts, x); int(f.Bin(x)) != want {
				t.Fatalf("among %d cuts %g has the bin %d, want %d", len(f.Cuts), x, f.Bin(x), want)
			}
		}
		f.Cuts = append(f.Cuts, float64(len(f.Cuts)))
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
