package chart

import (
	"math"
	"slices"
)

// Steps draws flat bars that need not start at zero, as in a waterfall. The Y axis must
// have categories.
type Steps struct {
	Name  string
	Rows  []Step
	Color Color
}

// A Step is a bar in the category At, with a label on its right.
type Step struct {
	At, From, To float64
	Label        string
}

func (m Steps) extend(x, y *scale) {
	x.room = 0.16
	for _, s := range m.Rows {
		x.cover(s.From, s.To)
		y.cover(s.At-0.5, s.At+0.5)
	}
}

func (m Steps) layers(x, y *scale) []layer {
	bars := layer{kind: areas, name: m.Name, color: m.Color, opacity: 1}
	ends := stroke("", muted, 1, false)
	var labels []layer
	for _, s := range m.Rows {
		from, to := x.clamped(s.From), x.clamped(s.To)
		if math.IsNaN(from + to) {
			continue
		}
		bars.paths = append(bars.paths, []point{
			{from, s.At - 0.3}, {to, s.At - 0.3}, {to, s.At + 0.3}, {from, s.At + 0.3},
		})
		bars.labels = append(bars.labels, y.label(s.At)+"\n"+prefix(m.Name)+Plain(s.Label))
		labels = append(labels, text(m.Name, Plain(s.Label), point{max(from, to), s.At}, point{1, 0}))
		if y.contains(s.At + 1) { // A thread leads from its end to the next bar.
			ends.paths = append(ends.paths, []point{{to, s.At - 0.3}, {to, s.At + 1.3}})
		}
	}
	return slices.Concat([]layer{bars, ends}, labels)
}
