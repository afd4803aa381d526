package trees

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// noisy returns rows with a continuous, a coarse and a gappy feature.
func noisy(n int, rng *rand.Rand) (x [][]float64, y []int, w []float64) {
	for range n {
		row := []float64{rng.NormFloat64(), float64(rng.IntN(5)), rng.Float64()}
		if rng.IntN(6) == 0 {
			row[2] = math.NaN()
		}
		class := rng.IntN(3)
		if row[0]+row[1] > 2.5 && rng.IntN(4) > 0 {
			class = 1
		}
		x, y, w = append(x, row), append(y, class), append(w, rng.ExpFloat64())
	}
	return x, y, w
}

func (t *Bagging) growOn(draws []int32, rng *rand.Rand) Tree {
	g := t.newGrower()
	g.draws = draws
	return g.growTree(rng)
}

func TestFullTreeFitsItsSample(t *testing.T) {
	x, y, _ := noisy(700, rand.New(rand.NewPCG(1, 1)))
	task := Bagging{Features: Rank(x), Labels: y, Classes: 3, Growth: Growth{FeaturesPerSplit: 1, MinLeaf: 1}, Output: Heaviest}
	grown := task.growOn(slices.Repeat([]int32{1}, len(x)), stream(1, 0))
	if err := grown.Check(3); err != nil {
		t.Fatal(err)
	}
	for i, row := range x {
		if got := grown.Output(row); int(got) != y[i] {
			t.Fatalf("row %d: class %g, want %d", i, got, y[i])
		}
	}
}

// impurity is the weighted Gini impurity after a test, from its definition.
func impurity(x [][]float64, y []int, w []float64, feature int, threshold float64, minLeaf int) float64 {
	var weight [2][3]float64
	var rows [2]int
	for i, row := range x {
		side := 0
		if row[feature] > threshold {
			side = 1
		}
		weight[side][y[i]] += w[i]
		rows[side]++
	}
	if min(rows[0], rows[1]) < minLeaf {
		return math.Inf(1)
	}
	sum := 0.0
	for _, side := range weight {
		total := side[0] + side[1] + side[2]
		for _, c := range side {
			sum += c * (1 - c/total)
		}
	}
	return sum
}

func TestRootTestMinimisesGini(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{12, 24, 25, 90, 400} {
		x, y, w := noisy(n, rng)
		minLeaf := 1 + n/5
		task := Bagging{Features: Rank(x), Labels: y, Classes: 3, Weights: w, Growth: Growth{FeaturesPerSplit: 3, MinLeaf: minLeaf}, Output: Heaviest}
		grown := task.growOn(slices.Repeat([]int32{1}, n), rng)
		want := impurity(x, y, w, 2, -1, minLeaf)
		for _, row := range x {
			for j, v := range row {
				want = min(want, impurity(x, y, w, j, v, minLeaf))
			}
		}
		if got := impurity(x, y, w, int(grown.Feature[0]), grown.Value[0], minLeaf); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("%d rows: impurity %g, want the least, %g", n, got, want)
		}
	}
}

func TestTreeIgnoresRowsOutsideItsSample(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	x, y, w := noisy(900, rng)
	draws := make([]int32, len(x))
	for range x {
		draws[rng.IntN(len(x))]++
	}
	grow := func() Tree {
		task := Bagging{Features: Rank(x), Labels: y, Classes: 3, Weights: w, Growth: Growth{FeaturesPerSplit: 2, MinLeaf: 2}, Output: Heaviest}
		return task.growOn(draws, stream(4, 0))
	}
	before := grow()
	for i, times := range draws {
		if times == 0 {
			x[i], y[i], w[i] = []float64{0.25, 4 * rng.Float64(), -7}, 2, 1e9
		}
	}
	if !reflect.DeepEqual(before, grow()) {
		t.Error("changing out-of-bag rows changed the tree")
	}
}

func TestCheckRefusesDamage(t *testing.T) {
	for name, damage := range map[string]func(*Tree){
		"empty":         func(d *Tree) { *d = Tree{} },
		"ragged":        func(d *Tree) { d.Upper = d.Upper[:2] },
		"loop":          func(d *Tree) { d.Upper[0] = 0 },
		"child too far": func(d *Tree) { d.Upper[0] = 3 },
		"feature":       func(d *Tree) { d.Feature[0] = 2 },
		"negative":      func(d *Tree) { d.Feature[1] = -2 },
		"NaN":           func(d *Tree) { d.Value[1] = math.NaN() },
		"test at end":   func(d *Tree) { d.Feature[2] = 0 },
		"spare node":    func(d *Tree) { d.Add(Leaf, 0) },
	} {
		stump := Tree{Feature: []int32{1, Leaf, Leaf}, Value: []float64{0.5, 0, 1}, Upper: []int32{2, 0, 0}}
		if err := stump.Check(2); err != nil {
			t.Fatal(err)
		}
		if damage(&stump); stump.Check(2) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestBetweenSeparatesNeighbours(t *testing.T) {
	for _, low := range []float64{1, math.Nextafter(1, 2), -1e308, 1.7e308, 0, 5e-324} {
		high := math.Nextafter(low, math.Inf(1))
		if got := between(low, high); !(low <= got && got < high) {
			t.Errorf("between(%g, %g) = %g", low, high, got)
		}
	}
}
