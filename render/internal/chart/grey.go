package chart

import "slices"

// greySteps stands for heatSteps in print. It darkens throughout, with a jump at
// one half, and stays apart from the white of a blank and the black of a point.
var greySteps = [len(heatSteps)]uint32{
	0xf5f5f5, 0xf0f0f0, 0xebebeb, 0xe6e6e6, 0xe1e1e1, 0xd3d3d3, 0xcdcdcd, 0xc7c7c7, 0xc1c1c1, 0xbbbbbb,
}

// greyOf returns the grey that is as bright as a colour.
func greyOf(rgb uint32) uint32 {
	return 0x010101 * ((299*(rgb>>16&0xff) + 587*(rgb>>8&0xff) + 114*(rgb&0xff)) / 1000)
}

// A look tells one series from another without colour.
type look struct {
	tone   Color
	dashes []float64
	shape  Shape
}

var (
	dotted, dashDot, longDash = []float64{1.5, 2}, []float64{9, 2.5, 2, 2.5}, []float64{14, 3}

	solidLooks = []look{
		{tone: Ink}, {tone: slate}, {tone: Ink, dashes: dashDot}, {tone: Ink, dashes: longDash},
		{tone: slate, dashes: dashDot}, {tone: slate, dashes: longDash},
		{tone: Ink, dashes: []float64{9, 2, 2, 2, 2, 2}}, {tone: slate, dashes: []float64{9, 2, 2, 2, 2, 2}},
	}
	dashedLooks = []look{
		{tone: Ink, dashes: dashes},
		{tone: Ink, dashes: dotted},
		{tone: slate, dashes: dashes},
		{tone: slate, dashes: dotted},
		{tone: Ink, dashes: []float64{3, 6}},
	}
	pointLooks = []look{
		{tone: Ink}, {tone: slate, shape: Triangle}, {tone: Ink, shape: Diamond}, {tone: slate},
		{tone: Ink, shape: Triangle}, {tone: slate, shape: Diamond}, {tone: Ink, shape: Cross},
		{tone: slate, shape: Cross},
	}
	toneLooks = []look{{tone: Ink}, {tone: slate}, {tone: silver}}
	barLooks  = []look{{tone: slate}, {tone: Ink}, {tone: faint}, {tone: muted}}
)

// greyStyles records, for each family of marks in a panel, the colours met so far.
type greyStyles map[string][]Color

// look gives each colour of a family the next of its looks.
func (g greyStyles) look(family string, c Color, looks []look) look {
	if !slices.Contains(g[family], c) {
		g[family] = append(g[family], c)
	}
	return looks[slices.Index(g[family], c)%len(looks)]
}

// apply replaces the colours of a mark's layers by tones, dashes and shapes.
func (g greyStyles) apply(m Mark, layers []layer) {
	for i := range layers {
		l := &layers[i]
		var style look
		switch m := m.(type) {
		case Rug:
			continue
		case Regions: // Each part is darker than the one before.
			if i < len(m.Parts) {
				l.color, l.opacity = Ink, 0.08+0.5*float64(i)/float64(max(len(m.Parts)-1, 4))
			}
			continue
		case Bars:
			if l.kind != areas {
				continue
			}
			style.tone = silver
			if l.color != Grey {
				style = g.look("bars", l.color, barLooks)
			}
		case Points:
			style = g.pointLook(m.Color, m.Shape)
			if m.Shape == Dot && l.opacity < 1 && style.shape == Dot {
				// In a crowd, black dots would hide the other shapes.
				style.tone = map[Color]Color{Ink: slate, slate: Ink}[style.tone]
			}
		case Intervals: // Dashes and a hollow dot keep their meaning.
			style = g.pointLook(m.Color, layers[3].shape)
		case Line:
			style = g.lineLook(m.Color, m.Dashed)
		case Band:
			style = g.lineLook(m.Color, m.Indicative)
		default:
			style = g.lineLook(l.color, l.dashes != nil)
		}
		l.color = style.tone
		if l.kind == strokes && style.dashes != nil {
			l.dashes = style.dashes
		}
		if l.kind == symbols && l.shape == Dot {
			l.shape = style.shape
		}
	}
}

func (g greyStyles) lineLook(c Color, dashed bool) look {
	switch {
	case c == Grey: // It is for references, which should stay faint.
		return look{tone: silver}
	case dashed:
		return g.look("dashed", c, dashedLooks)
	}
	return g.look("solid", c, solidLooks)
}

func (g greyStyles) pointLook(c Color, shape Shape) look {
	if shape == Dot {
		return g.look("dots", c, pointLooks)
	}
	return g.look(string(shape), c, toneLooks)
}
