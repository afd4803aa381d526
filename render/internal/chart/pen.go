package chart

import (
	"image/color"
	"math"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A canvas is the part of gonum/plot's vg.Canvas that a pen uses.
type canvas interface {
	SetColor(color.Color)
	SetLineWidth(vg.Length)
	SetLineDash(pattern []vg.Length, offset vg.Length)
	Fill(vg.Path)
	Stroke(vg.Path)
	FillString(font.Face, vg.Point, string)
	Push()
	Translate(vg.Point)
	Rotate(radians float64)
	Pop()
}

// A pen draws on a canvas in the layout's pixels, which count from the top left.
type pen struct {
	canvas canvas
	zoom   float64 // Canvas points to a pixel.
	height float64
	grey   bool
	// outlines draws letters as shapes, since the PNG canvas blurs turned text.
	outlines bool
	cubics   bool // The canvas has no arcs.
	glyphs   sfnt.Buffer
	// anchored starts each line at its anchor, and leaves it to the caller to
	// align it by its entry in placed.
	anchored bool
	placed   []placement
}

type placement struct {
	before float64 // The share of the line that belongs before its anchor.
	width  float64
}

func (p *pen) ink(rgb uint32, opacity float64) {
	if p.grey {
		rgb = greyOf(rgb)
	}
	p.canvas.SetColor(nrgba(rgb, opacity))
}

// shade takes the ink of one step of a heat map.
func (p *pen) shade(step int) {
	if p.grey {
		p.ink(greySteps[step], 1)
	} else {
		p.ink(heatSteps[step].light, 1)
	}
}

func (p *pen) point(q point) vg.Point {
	return vg.Point{X: vg.Length(q[0] * p.zoom), Y: vg.Length((p.height - q[1]) * p.zoom)}
}

func (p *pen) path(closed bool, paths [][]point) vg.Path {
	var path vg.Path
	for _, points := range paths {
		for i, q := range points {
			if i == 0 {
				path.Move(p.point(q))
			} else {
				path.Line(p.point(q))
			}
		}
		if closed && len(points) > 0 {
			path.Close()
		}
	}
	return path
}

func (p *pen) fill(paths ...[]point) {
	if path := p.path(true, paths); len(path) > 0 {
		p.canvas.Fill(path)
	}
}

func (p *pen) stroke(width float64, pattern []float64, paths ...[]point) {
	var dashes []vg.Length
	for _, length := range pattern {
		dashes = append(dashes, vg.Length(length*p.zoom))
	}
	p.canvas.SetLineDash(dashes, 0)
	p.canvas.SetLineWidth(vg.Length(width * p.zoom))
	if path := p.path(false, paths); len(path) > 0 {
		p.canvas.Stroke(path)
	}
}

func rectangle(x, y, width, height float64) []point {
	return []point{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}}
}

// outline returns a shape's strokes or polygon, within a square from −1 to 1.
func (s Shape) outline() (paths [][]point, filled bool) {
	switch s {
	case Cross:
		return [][]point{{{-1, -1}, {1, 1}}, {{-1, 1}, {1, -1}}}, false
	case uprightCap:
		return [][]point{{{0, -1}, {0, 1}}}, false
	case flatCap:
		return [][]point{{{-1, 0}, {1, 0}}}, false
	case Diamond:
		return [][]point{{{-1, 0}, {0, 1}, {1, 0}, {0, -1}}}, true
	case Triangle:
		return [][]point{{{-1, 1}, {1, 1}, {0, -1}}}, true
	default:
		return nil, true
	}
}

// symbols draws all of a layer's symbols as one path, which keeps an SVG small.
func (p *pen) symbols(l layer, centres []point) {
	p.ink(palette[l.color].light, l.opacity)
	outline, filled := l.shape.outline()
	if outline == nil {
		p.discs(centres, l.size/2)
		if l.shape == Ring {
			p.ink(palette[paper].light, 1)
			p.discs(centres, l.size/2-1.5)
		}
		return
	}
	var paths [][]point
	for _, c := range centres {
		for _, unit := range outline {
			path := make([]point, len(unit))
			for i, u := range unit {
				path[i] = point{c[0] + u[0]*l.size/2, c[1] + u[1]*l.size/2}
			}
			paths = append(paths, path)
		}
	}
	if filled {
		p.fill(paths...)
	} else {
		p.stroke(symbolStroke(l.size), nil, paths...)
	}
}

func symbolStroke(size float64) float64 { return min(0.26*size, 1.6) }

func (p *pen) discs(centres []point, radius float64) {
	var path vg.Path
	for _, c := range centres {
		at := func(dx, dy float64) vg.Point { return p.point(point{c[0] + dx*radius, c[1] + dy*radius}) }
		path.Move(at(1, 0))
		if !p.cubics {
			path.Arc(at(0, 0), vg.Length(radius*p.zoom), 0, 2*math.Pi)
			continue
		}
		const k = 0.5523
		for _, d := range []point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			path.CubeTo(at(d[0]-k*d[1], d[1]+k*d[0]), at(k*d[0]-d[1], k*d[1]+d[0]), at(-d[1], d[0]))
		}
	}
	if len(path) > 0 {
		p.canvas.Fill(path)
	}
}

// text writes s so that the given share of its width lies before the anchor,
// centred across its lines, and turned anticlockwise by some degrees.
func (p *pen) text(s string, c Color, size float64, anchor point, before, degrees float64) {
	if s == "" {
		return
	}
	p.ink(palette[c].light, 1)
	origin := p.point(anchor)
	if degrees != 0 {
		p.canvas.Push()
		defer p.canvas.Pop()
		p.canvas.Translate(origin)
		p.canvas.Rotate(degrees * math.Pi / 180)
		origin = vg.Point{}
	}
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		rise := leading*(float64(len(lines)-1)/2-float64(i)) - 0.35*size
		start := origin.Add(vg.Point{Y: vg.Length(rise * p.zoom)})
		width := textWidth(line, size) * p.zoom
		if !p.anchored {
			start.X -= vg.Length(before * width)
		}
		if p.outlines {
			p.letters(line, size, start)
			continue
		}
		f := face(size)
		f.Font.Size *= vg.Length(p.zoom)
		p.canvas.FillString(f, start, line)
		p.placed = append(p.placed, placement{before, width})
	}
}

// letters fills the outlines of a line of text. A letter that the font lacks
// comes out as its empty box.
func (p *pen) letters(line string, size float64, start vg.Point) {
	f := face(size).Face
	em := fixed.I(int(f.UnitsPerEm()))
	unit := vg.Length(size*p.zoom) / vg.Length(em)
	at := func(q fixed.Point26_6) vg.Point {
		return vg.Point{X: start.X + vg.Length(q.X)*unit, Y: start.Y - vg.Length(q.Y)*unit}
	}
	var path vg.Path
	for _, r := range line {
		glyph, _ := f.GlyphIndex(&p.glyphs, r)
		segments, _ := f.LoadGlyph(&p.glyphs, glyph, em, nil)
		for _, s := range segments {
			to := at(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpQuadTo:
				path.QuadTo(to, at(s.Args[1]))
			default: // TrueType has only lines besides.
				path.Line(to)
			}
		}
		start.X += vg.Length(advance(r, size) * p.zoom)
	}
	if len(path) > 0 {
		p.canvas.Fill(path)
	}
}
