package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLongNamesKeepWhatTellsThemApart(t *testing.T) {
	names := []string{"late_payments_in_the_last_12_months_all_accounts", "late_payments_in_the_last_24_months_all_accounts", "LatePaymentsOnCardsAllAccounts", "LatePaymentsOnLoansAllAccounts", "age"}
	for i, label := range (room{tickSize, 120, 1}).fitAll(names) {
		if want := []string{"12", "24", "Cards", "Loans", "age"}[i]; !strings.Contains(label, want) {
			t.Errorf("%s became %s", names[i], label)
		}
	}
}

func TestLabelsFitAndDiffer(t *testing.T) {
	name := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "WWWWWWWWWWWW", "months", "_", " ", "1", "2", "日"}), 1, 25).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 1, 12, rapid.ID).Draw(t, "names")
		r := room{tickSize, rapid.Float64Range(60, 230).Draw(t, "width"), rapid.IntRange(1, 3).Draw(t, "lines")}
		labels := r.fitAll(names)
		for i, label := range labels {
			if !(textWidth(label, r.size) <= r.width+1e-9) || lineCount(label) > r.lines || slices.Index(labels, label) != i {
				t.Fatalf("%q became %q", names, labels)
			}
		}
	})
}

func TestTwentyLevelsKeepTheirNamesOnAPhone(t *testing.T) {
	var levels Axis
	for i := range 20 {
		levels.Categories = append(levels.Categories, fmt.Sprint("the office in district ", i, " of the north"))
	}
	for _, width := range []float64{pageWidth, 420, 350} {
		l := Lay(Chart{Width: width, Panels: []Panel{{X: levels, Y: Axis{Title: "income", Max: 10000}, Wide: true}, {Y: levels, Height: 100}}})
		if across, up := len(l.panels[0].x.ticks), len(l.panels[1].y.ticks); across != 20 || up != 20 {
			t.Errorf("at %g pixels, %d and %d names", width, across, up)
		}
	}
}

func TestGreySeriesDiffer(t *testing.T) {
	kinds := map[string]func(Color) Mark{
		"lines":     func(c Color) Mark { return Line{X: []float64{0, 1}, Y: []float64{0, 1}, Color: c} },
		"points":    func(c Color) Mark { return Points{X: []float64{0}, Y: []float64{0}, Color: c} },
		"intervals": func(c Color) Mark { return Intervals{Rows: []Interval{{Low: -1, High: 1}}, Color: c} },
	}
	for kind, mark := range kinds {
		var marks []Mark
		for i := range 8 {
			marks = append(marks, mark(Cycle(i)))
		}
		looks, layers := map[string]bool{}, Lay(Chart{Grey: true, Panels: []Panel{{Marks: marks}}}).panels[0].layers
		for series := range slices.Chunk(layers, len(layers)/8) {
			l := series[len(series)-1]
			looks[fmt.Sprint(greyOf(palette[l.color].light)/0x303030, l.dashes, l.shape)] = true
		}
		if len(looks) != 8 {
			t.Errorf("eight %s look like %v", kind, looks)
		}
	}
}
