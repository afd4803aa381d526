package chart

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumber(t *testing.T) {
	for want, v := range map[string]float64{
		"0": math.Copysign(0, -1), "0.0123": 0.012345, "−45.7": -45.66, "1,234,568": 1234567.8, "100": 99.96, "0.5": 0.5, "1.5e−7": 1.5e-7, "−3e12": -3e12, "–": math.NaN(), "−∞": math.Inf(-1),
	} {
		if got := Number(v); got != want {
			t.Errorf("Number(%g) = %q, want %q", v, got, want)
		}
	}
}

// signedArea is positive for loops that run anticlockwise.
func signedArea(loops [][]point) (area float64) {
	for _, loop := range loops {
		for i, p := range loop {
			q := loop[(i+1)%len(loop)]
			area += (p[0]*q[1] - q[0]*p[1]) / 2
		}
	}
	return area
}

func TestContourEnclosesTheAreaAboveItsLevel(t *testing.T) {
	// Low within a circle that is off centre, so the area above has a hole.
	f := &field{}
	for i := range 81 {
		f.x = append(f.x, float64(i)/40)
	}
	f.y = f.x[:41]
	for _, y := range f.y {
		for _, x := range f.x {
			f.z = append(f.z, min(0.5*math.Hypot(x-1.3, y-0.4)/0.3, 1))
		}
	}
	if got, want := signedArea(f.contour(0.5, true)), 2-math.Pi*0.09; !(math.Abs(got-want) <= 1e-3) {
		t.Errorf("area = %g, want %g", got, want)
	}
	open := f.contour(0.5, false)
	if len(open) != 1 || slices.ContainsFunc(open[0], func(p point) bool { return !(math.Abs(math.Hypot(p[0]-1.3, p[1]-0.4)-0.3) <= 1e-3) }) {
		t.Errorf("the contour is not one circle: %v", open)
	}
}

func TestABlankHasNoColourAndNoContour(t *testing.T) {
	// The share crosses one half at x = 1.5, and the top two rows are unknown.
	nan, grid := math.NaN(), []float64{0, 1, 2, 3}
	z := slices.Concat(slices.Repeat([]float64{0, 0.25, 0.75, 1}, 2), slices.Repeat([]float64{nan}, 8))
	p := Lay(Chart{Panels: []Panel{{Marks: []Mark{Heat{Name: "h", X: grid, Y: grid, Z: z}}}}}).panels[0]
	if area := signedArea(p.layers[0].field.blanks()); area != 3*1.5 {
		t.Errorf("the blank has area %g", area)
	}
	if got := p.layers[1].paths; len(got) != 1 || !slices.Equal(got[0], []point{{1.5, 1}, {1.5, 0}}) {
		t.Errorf("the contour is %v", got)
	}
}

func TestYearsHaveNoComma(t *testing.T) {
	for want, r := range map[string][]float64{"2012": {2008, 2016}, "2,000": {0, 4000}} {
		s := newScale(Axis{Include: r})
		s.settle()
		if ticks := s.numberTicks(4); ticks[2].Label != want || s.label(ticks[2].At) != want {
			t.Errorf("ticks %v, want %s in the middle", ticks, want)
		}
	}
}

func TestARugStandsOnTheFootAndWidensNothing(t *testing.T) {
	line := Line{X: []float64{0, 10}, Y: []float64{5, 6}}
	p := Lay(Chart{Panels: []Panel{{Marks: []Mark{line, Rug{X: []float64{7, 2, 2, 99, math.NaN()}}}}}}).panels[0]
	if ticks := p.layers[1].paths; len(ticks) != 2 || ticks[0][0] != (point{2, p.y.lo}) || !(ticks[0][1][1] > ticks[1][1][1]) || !(p.y.lo >= 4.9) || !(p.x.hi <= 11) {
		t.Errorf("ticks %v, within x < %g and y > %g", ticks, p.x.hi, p.y.lo)
	}
}

func TestTicksAreDistinctAndInRange(t *testing.T) {
	for _, r := range [][2]float64{{0, 1}, {-3e12, 5e11}, {1e-12, 3e-12}, {1e9, 1e9 + 1}, {7, 7}, {0, 0}, {0.999, 1.001}, {3, 40}, {1e-30, 1e30}} {
		for _, log := range []bool{false, true} {
			s := newScale(Axis{Log: log, Include: r[:]})
			s.settle()
			ticks := s.numberTicks(5)
			labels := map[string]bool{}
			for _, tick := range ticks {
				labels[tick.Label] = s.contains(tick.At)
			}
			if len(ticks) < 2 || len(ticks) > 8 || len(labels) < len(ticks) {
				t.Errorf("%v, log %t: ticks %v", r, log, ticks)
			}
		}
	}
}

func TestAMillionValuesStaySmallAndKeepASpike(t *testing.T) {
	x, y := make([]float64, 1_000_000), make([]float64, 1_000_000)
	for i := range x {
		x[i], y[i] = float64(i), math.Sin(float64(i))
	}
	y[654_321] = 50
	l := Lay(Chart{Panels: []Panel{{Marks: []Mark{Line{X: x, Y: y}, Points{X: x, Y: y}}}}})
	if size := len(l.Picture().HTML()); size > 400_000 || !slices.Contains(l.panels[0].layers[0].paths[0], point{654_321, 50}) {
		t.Errorf("%d bytes, or the spike is gone", size)
	}
}

func TestBarsStayWithinAGivenRange(t *testing.T) {
	for _, end := range []float64{0.1, 1e-200, 1e-320} {
		three := Bars{Series: slices.Repeat([]Series{{Values: []float64{1}}}, 3)} // Only the middle one is in range.
		p := Lay(Chart{Panels: []Panel{{X: Axis{Max: end}, Marks: []Mark{three}}}}).panels[0]
		var corners []point
		for _, l := range p.layers {
			corners = append(corners, slices.Concat(l.paths...)...)
		}
		if len(corners) != 4 || slices.ContainsFunc(corners, func(q point) bool { return !p.x.contains(q[0]) }) {
			t.Errorf("on an axis from %g to %g, the bar is %v", p.x.lo, p.x.hi, corners)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	number := rapid.SampledFrom([]float64{0, 1, -1, 0.3, 2, 1e-320, 1e200, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		one := func() float64 { return number.Draw(t, "number") }
		some := func() []float64 { return rapid.SliceOfN(number, 0, 4).Draw(t, "numbers") }
		axis := func() Axis {
			if rapid.Bool().Draw(t, "categories") {
				return Axis{Categories: []string{"a", "", "c"}}
			}
			return Axis{Log: rapid.Bool().Draw(t, "log"), Percent: rapid.Bool().Draw(t, "percent"), Min: one(), Max: one()}
		}
		l := Lay(Chart{Panels: []Panel{{X: axis(), Y: axis(), Marks: []Mark{
			Heat{Name: "h", X: []float64{1, 2}, Y: []float64{1, 2}, Z: some()},
			Line{Name: "l", X: some(), Y: some()}, Band{Name: "b", X: some(), Low: some(), High: some()}, Points{Name: "p", X: some(), Y: some()},
			Bars{Series: []Series{{Values: some()}}, Labels: true}, Rule{Name: "r", At: one()}, Rug{X: some()}, Steps{Rows: []Step{{From: one(), To: one()}}},
			Intervals{Name: "i", Rows: []Interval{{At: one(), Estimate: one(), Low: one(), High: one(), Label: "label"}}},
		}}}})
		if svg := string(l.SVG()); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || !strings.Contains(l.Picture().HTML(), "<script>") {
			t.Fatalf("a number went astray in %s", svg)
		}
	})
}

func TestEChartsIsUnchanged(t *testing.T) {
	readme, err := os.ReadFile("echarts/README.md")
	if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(echartsSource))); err != nil || !strings.Contains(string(readme), sum) {
		t.Errorf("the README does not give the sum %s (%v)", sum, err)
	}
}
