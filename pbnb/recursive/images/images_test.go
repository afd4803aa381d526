package images

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestReadFolder(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	for name, file := range map[string][]byte{
		"train-images-idx3-ubyte.gz": gzipped(t, idxFile([]byte{1, 2, 3, 4, 5, 6}, 2, 1, 3)),
		"train-labels-idx1-ubyte":    idxFile([]byte{4, 0}, 2),
		"t10k-images.idx3-ubyte":     idxFile([]byte{7, 8, 9}, 1, 1, 3),
		"t10k-labels.idx1-ubyte.gz":  gzipped(t, idxFile([]byte{1}, 1)),
	} {
		if err := os.WriteFile(path(name), file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	train, test, err := ReadFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	if train.Height != 1 || train.Width != 3 || !slices.Equal(train.Labels, []int{4, 0}) || test.Classes != 5 || test.Pixels[2] != 9 {
		t.Errorf("got %+v and %+v", train, test)
	}
	for want, names := range map[string][2]string{
		"has its right name": {"train-labels-idx1-ubyte", "train-images-idx3-ubyte.gz"},
		"belong together":    {"t10k-images.idx3-ubyte", "train-labels-idx1-ubyte"},
		"absent":             {"t10k-images.idx3-ubyte", "absent"},
	} {
		if _, err := readSet(path(names[0]), path(names[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A map that looked at other images would belong to the prior.
func TestFeaturesDependOnOneImage(t *testing.T) {
	const size = 9 * 13
	rng := rand.New(rand.NewPCG(1, 2))
	set := &Set{Height: 9, Width: 13, Pixels: make([]byte, 3*size), Labels: []int{0, 1, 0}, Classes: 2}
	for i := size; i < 3*size; i++ { // The first image stays black.
		set.Pixels[i] = byte(rng.IntN(256))
	}
	alone := &Set{Height: 9, Width: 13, Pixels: set.Pixels[2*size:], Labels: []int{1}, Classes: 2}
	for features, width := range map[Features]int{Pixels: size, Gradients: 588, WideGradients: 2188} {
		all, err := set.Sample(t.Context(), features)
		one, errOne := alone.Sample(t.Context(), features)
		if err := errors.Join(err, errOne); err != nil {
			t.Fatal(err)
		}
		row := mat.Row(nil, 2, all)
		if len(row) != width || !slices.Equal(row, mat.Row(nil, 0, one)) {
			t.Errorf("%s: want %d features, whatever the other images", features, width)
		}
		if mean, variance := stat.PopMeanVariance(row, nil); !(math.Abs(mean) <= 1e-5) || !(math.Abs(variance-1) <= 1e-5) {
			t.Errorf("%s: mean %g and variance %g", features, mean, variance)
		}
	}
}

// A ramp has the same gradient everywhere, so an inner cell holds its length
// times the cell's area, shared between two orientations.
func TestHistogramOfARamp(t *testing.T) {
	const angle = 2 * math.Pi * 7.25 / 12
	ramp, h := newPlane(28, 28), histogram{cells: 7, orientations: 12}
	for i := range ramp.at {
		ramp.at[i] = float32(math.Sin(angle)*float64(i/28) + math.Cos(angle)*float64(i%28))
	}
	counts := make([]float32, h.size())
	h.add(counts, ramp)
	for o, want := range [12]float64{7: 0.75 * 2 * 16, 8: 0.25 * 2 * 16} {
		if got := float64(counts[o*49+2*7+4]); !(math.Abs(got-want) <= 1e-3) {
			t.Errorf("orientation %d: %g, want %g", o, got, want)
		}
	}
}

func TestDeskewStandsADiagonalUpright(t *testing.T) {
	slanted, upright, want := newPlane(7, 9), newPlane(7, 9), newPlane(7, 9)
	for i := range 5 {
		slanted.at[i*9+i+1], want.at[(i+1)*9+4] = 1, 1
	}
	upright.deskew(slanted)
	if !slices.Equal(upright.at, want.at) {
		t.Errorf("got %v", upright.at)
	}
}

func TestSampleRefusesBadSets(t *testing.T) {
	good := &Set{Height: 1, Width: 2, Pixels: []byte{1, 2}, Labels: []int{0}, Classes: 2}
	for _, set := range []*Set{nil, {}, {Height: 1, Width: 3, Pixels: good.Pixels, Labels: good.Labels, Classes: 2}} {
		if _, err := set.Sample(t.Context(), Pixels); err == nil {
			t.Errorf("%+v was accepted", set)
		}
	}
	if _, err := good.Sample(t.Context(), "edges"); err == nil {
		t.Error("an unknown feature map was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := good.Sample(ctx, Pixels); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
