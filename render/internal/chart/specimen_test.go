package chart

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// specimen uses every mark and every kind of axis.
func specimen() Chart {
	rng := rand.New(rand.NewPCG(1, 2))
	var x, y, low, high, px, py, grid []float64
	for i := range 40 {
		x = append(x, math.Pow(1.2, float64(i)))
		y = append(y, 300-40*math.Log(1+x[i]))
		low, high = append(low, y[i]-30), append(high, y[i]+float64(i))
		grid = append(grid, float64(i)/39)
	}
	for range 300 {
		px, py = append(px, rng.Float64()), append(py, rng.Float64())
	}
	slider := &Slider{Title: "Sharpness", Start: 1}
	for _, sharp := range []float64{4, 16} {
		heat := Heat{Name: "vote share", X: grid, Y: grid, Low: "all refuse", High: "all grant", Contour: "boundary"}
		for _, v := range grid {
			for _, u := range grid {
				heat.Z = append(heat.Z, 1/(1+math.Exp(sharp*(0.3-math.Hypot(u-0.6, v-0.4)))))
			}
		}
		slider.Frames = append(slider.Frames, Frame{Label: Number(sharp), Marks: []Mark{heat}})
	}
	nan := math.NaN()
	return Chart{Title: "Specimen", Panels: []Panel{
		{Title: "Bars", X: Axis{Title: "weight", Percent: true}, Y: Axis{Categories: []string{"degree 1", "degree 2", "a class with a very long name indeed, informed"}},
			Marks: []Mark{Bars{Labels: true, Series: []Series{{"prior", []float64{0.33, 0.33, 0.34}, Grey}, {"posterior", []float64{0.02, 0.18, 0.8}, Blue}}}}},
		{Title: "Lines", X: Axis{Title: "inverse temperature λ", Log: true}, Y: Axis{Title: "regret per row"},
			Marks: []Mark{Band{Name: "band", X: x, Low: low, High: high, Color: Blue}, Line{Name: "regret", X: x, Y: y, Color: Blue}, Rule{Name: "always refuse", At: 244, Color: Orange}}},
		{Title: "Intervals", Wide: true, X: Axis{Title: "regret per row", Include: []float64{0}}, Y: Axis{Categories: []string{"betting", "Theorem 11(a)", "x₁"}},
			Marks: []Mark{
				Intervals{Name: "rigorous", Color: Blue, Rows: []Interval{{At: 0, Estimate: 100, Low: 80, High: 130, Label: "80 to 130"}}},
				Intervals{Name: "indicative", Color: Orange, Indicative: true, Rows: []Interval{{At: 1, Estimate: 120, Low: nan, High: 230, Label: "at most 230"}}},
				Intervals{Color: Green, Rows: []Interval{{At: 2, Estimate: 50, Low: 10, High: 90, InnerLow: 35, InnerHigh: 70}}},
			}},
		{Title: "Upright", X: Axis{Title: "home", Categories: []string{"owner", "parents", "private rental", "other", "unknown"}}, Y: Axis{Title: "count"},
			Marks: []Mark{Bars{Series: []Series{{"a", []float64{1, 2, 3, 4, -1}, Sky}, {"b", []float64{2, 2, 1, 0, -2}, Amber}}},
				Points{Name: "c", X: []float64{0, 1}, Y: []float64{4, 5}, Shape: Diamond}}},
		{Title: "Categories", X: Axis{Categories: []string{"a", "b", "c"}}, Y: Axis{Categories: []string{"u", "v"}},
			Marks: []Mark{Heat{Name: "share", X: []float64{0, 1, 2}, Y: []float64{0, 1}, Z: []float64{0, 0.3, 0.7, 1, 0.55, 0.2}, Low: "0", High: "1"}}},
		{Height: 300, X: Axis{Title: "u"}, Y: Axis{Title: "v"}, Slider: slider,
			Marks: []Mark{Points{Name: "good", X: px[:200], Y: py[:200], Color: Blue}, Points{Name: "bad", X: px[200:], Y: py[200:], Color: Orange, Shape: Cross, Size: 5}}},
	}}
}

// TestSpecimen leaves its pictures in the folder PBNB_PICTURES, if that is set.
func TestSpecimen(t *testing.T) {
	l := Lay(specimen())
	pdf, err := l.PDF()
	if err != nil {
		t.Fatal(err)
	}
	folder := os.Getenv("PBNB_PICTURES")
	if folder == "" {
		folder = t.TempDir()
	}
	for name, data := range map[string][]byte{"svg": l.SVG(), "pdf": pdf, "png": l.Preview(), "html": []byte(`<!DOCTYPE html><meta charset="utf-8">` + l.Picture().HTML() + "<script>" + Library() + "</script>")} {
		if len(data) < 10_000 || len(data) > 600_000 {
			t.Errorf("the %s has %d bytes", name, len(data))
		}
		if err := os.WriteFile(filepath.Join(folder, "specimen."+name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
