package chart

import (
	"math"
	"slices"
)

// Regions divides a grid like that of a [Heat] among several parts. Each point goes to the
// part with the greatest share there, and is blank where the shares are NaN. With one Y, a
// part reaches from the foot of the panel to its top.
type Regions struct {
	X, Y    []float64
	Parts   []Region
	Contour string // The name of the lines between the parts. Leave it empty to draw none.
}

// A Region is one part of [Regions]. It enters the legend only if it has some area.
type Region struct {
	Name  string
	Z     []float64 // As in [Heat].
	Color Color
	Dark  bool // Tells it from another part of the same colour.
}

func (m Regions) extend(x, y *scale) { Heat{X: m.X, Y: m.Y}.extend(x, y) }

func (m Regions) layers(x, y *scale) []layer {
	var fills []layer
	var borders, blanks [][]point
	for k, part := range m.Parts {
		f := Heat{X: m.X, Y: m.Y, Z: m.lead(k)}.field(x, y)
		if f == nil {
			return nil
		}
		fill := layer{kind: areas, name: part.Name, color: part.Color, opacity: 0.22, paths: joined(f.contour(0.5, true))}
		if part.Dark {
			fill.opacity = 0.5
		}
		fills = append(fills, fill)
		borders = append(borders, f.contour(0.5, false)...)
		blanks = joined(f.blanks())
	}
	// The parts run on under the blanks, which cover them with one even edge.
	fills = append(fills, layer{kind: areas, color: paper, opacity: 1, paths: blanks})
	if m.Contour == "" {
		return fills
	}
	return append(fills, stroke(m.Contour, Ink, 1.4, false, borders...))
}

// lead returns a share that is above one half where part k is ahead of all the others.
func (m Regions) lead(k int) []float64 {
	lead := slices.Clone(m.Parts[k].Z)
	for node, own := range lead {
		best := 0.0
		for j, other := range m.Parts {
			if j != k && node < len(other.Z) {
				best = math.Max(best, other.Z[node])
			}
		}
		lead[node] = 0.5 + (own-best)/2
	}
	return lead
}

// joined makes one polygon of some loops, with seams of no width between them. The live
// chart fills each polygon by itself, and would otherwise close the holes.
func joined(loops [][]point) [][]point {
	var outline []point
	for _, loop := range loops {
		outline = append(outline, loop...)
		outline = append(outline, outline[0])
	}
	if outline == nil {
		return nil
	}
	return [][]point{outline}
}
