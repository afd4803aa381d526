package chart

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/png"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// printZoom makes the page 6.5 inches wide, the text width of a paper.
const printZoom = 6.5 * 72 / pageWidth

// SVG returns the picture with its text kept as text.
func (l *Layout) SVG() []byte { return l.svg(false) }

// svg draws the picture. With pinned set, each text keeps its width in any
// font that a browser falls back on, but is awkward to edit.
func (l *Layout) svg(pinned bool) []byte {
	const zoom = 0.75 // Points to a CSS pixel.
	canvas := vgsvg.New(l.size(zoom))
	p := &pen{canvas: canvas, zoom: zoom}
	l.paint(p)
	var drawn strings.Builder
	_, _ = canvas.WriteTo(&drawn) // Writing to memory cannot fail.

	// The canvas has no way to set a title, a fallback font or an alignment.
	// Users' text cannot match these patterns: its quotes and brackets are escaped.
	svg := strings.ReplaceAll(drawn.String(), `"font-family:Liberation Sans;font-variant:normal;`, `"font-family:`+fontStack+";")
	svg = strings.Replace(svg, "<g ", "<title>"+html.EscapeString(Plain(l.Alt()))+"</title>\n<g ", 1)
	pieces := strings.Split(svg, "<text ")
	b := bytes.NewBufferString(pieces[0])
	for i, at := range p.placed {
		fmt.Fprintf(b, `<text text-anchor="%s" `, [...]string{"start", "middle", "end"}[int(2*at.before)])
		if pinned {
			fmt.Fprintf(b, `textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, at.width)
		}
		b.WriteString(pieces[1+i])
	}
	return b.Bytes()
}

// PDF returns the picture as one page of vector graphics, 6.5 inches wide.
func (l *Layout) PDF() ([]byte, error) {
	canvas := vgpdf.New(l.size(printZoom))
	l.paint(&pen{canvas: canvas, zoom: printZoom, outlines: true, straight: true})
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, fmt.Errorf("drawing a PDF: %w", err)
	}
	return b.Bytes(), nil
}

// PNG returns the picture at 300 dots to the inch, for a width of 6.5 inches.
func (l *Layout) PNG() []byte { return encodePNG(l.raster(6.5*300/pageWidth), png.DefaultCompression) }

// Preview returns the picture as a small PNG with one dot to a pixel, quickly.
func (l *Layout) Preview() []byte { return encodePNG(Paletted(l.raster(1)), png.BestSpeed) }

func (l *Layout) raster(zoom float64) image.Image {
	canvas := vgimg.NewWith(vgimg.UseWH(l.size(zoom)), vgimg.UseDPI(72))
	l.paint(&pen{canvas: canvas, zoom: zoom, outlines: true})
	return canvas.Image()
}

func encodePNG(picture image.Image, level png.CompressionLevel) []byte {
	var b bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: level}).Encode(&b, picture) // It fails only on an empty image.
	return b.Bytes()
}

func (l *Layout) size(zoom float64) (width, height vg.Length) {
	return vg.Length(pageWidth * zoom), vg.Length(l.height * zoom)
}

func (l *Layout) paint(p *pen) {
	p.height = l.height
	p.ink(palette[paper].light, 1)
	p.fill(rectangle(0, 0, pageWidth, l.height))
	for _, panel := range l.panels {
		p.text(panel.heading(), Ink, titleSize, point{panel.boxLeft + 2, panel.boxTop + 13}, 0, 0)
		panel.paintGrid(p)
		for _, layer := range panel.shown() {
			panel.paintLayer(p, layer)
		}
		panel.paintAxes(p)
		for _, k := range panel.keys {
			k.paint(p, point{panel.boxLeft + k.x, panel.boxTop + panel.legendTop() + keyHeight*(float64(k.line)+0.5)})
		}
	}
}

func (p *panel) heading() string { return shorten(p.Title, titleSize, p.boxWidth-4) }

// pixel returns where a point of the data lies on the page.
func (p *panel) pixel(q point) point {
	down := (p.y.hi - q[1]) / (p.y.hi - p.y.lo)
	if p.y.categorical() {
		down = 1 - down
	}
	return point{p.boxLeft + p.left + (q[0]-p.x.lo)/(p.x.hi-p.x.lo)*p.plotWidth(), p.boxTop + p.top + down*p.plotHeight}
}

func (p *panel) pixels(paths [][]point) [][]point {
	out := make([][]point, len(paths))
	for i, path := range paths {
		out[i] = make([]point, len(path))
		for j, q := range path {
			out[i][j] = p.pixel(q)
		}
	}
	return out
}

func (p *panel) paintGrid(pen *pen) {
	var lines [][]point
	if !p.x.categorical() {
		for _, t := range p.x.ticks {
			lines = append(lines, []point{{t.At, p.y.lo}, {t.At, p.y.hi}})
		}
	}
	if !p.y.categorical() {
		for _, t := range p.y.ticks {
			lines = append(lines, []point{{p.x.lo, t.At}, {p.x.hi, t.At}})
		}
	}
	pen.ink(palette[faint].light, 1)
	pen.stroke(1, false, p.pixels(lines)...)
}

func (p *panel) paintAxes(pen *pen) {
	left, top := p.boxLeft+p.left, p.boxTop+p.top
	foot := top + p.plotHeight
	lines := [][]point{{{left, top}, {left, foot}, {left + p.plotWidth(), foot}}}
	for _, t := range p.x.ticks {
		x := p.pixel(point{t.At, 0})[0]
		lines = append(lines, []point{{x, foot}, {x, foot + 4}})
		if p.tilted {
			pen.text(t.Label, muted, tickSize, point{x, foot + 11}, 1, tilt)
		} else {
			pen.text(t.Label, muted, tickSize, point{x, foot + 14 + leading/2*float64(strings.Count(t.Label, "\n"))}, 0.5, 0)
		}
	}
	for _, t := range p.y.ticks {
		y, shade := p.pixel(point{0, t.At})[1], muted
		if p.y.categorical() {
			shade = Ink
		}
		lines = append(lines, []point{{left - 4, y}, {left, y}})
		pen.text(t.Label, shade, tickSize, point{left - 8, y}, 1, 0)
	}
	pen.ink(palette[muted].light, 1)
	pen.stroke(1, false, lines...)
	pen.text(p.x.Title, Ink, labelSize, point{left + p.plotWidth()/2, foot + p.bottom - p.x.titleDepth()/2}, 0.5, 0)
	pen.text(p.y.Title, Ink, labelSize, point{p.boxLeft + p.y.titleDepth()/2 - 1, top + p.plotHeight/2}, 0.5, 90)
}

func (p *panel) paintLayer(pen *pen, l layer) {
	if l.kind != shading {
		l.paint(pen, p.pixels(l.paths))
		return
	}
	// Each step covers all that lies above its level, and hides part of the last.
	for i, step := range heatSteps {
		level := float64(i) / float64(len(heatSteps)) // So a tie, at one half, is on the low side.
		switch {
		case i == 0:
			level = -0.5
		case l.field.sharp && i < len(heatSteps)-1:
			continue
		case l.field.sharp:
			level = 0.5
		}
		pen.ink(step.light, 1)
		pen.fill(p.pixels(l.field.contour(level, true))...)
	}
	if blanks := p.pixels(l.field.blanks()); len(blanks) > 0 {
		pen.ink(palette[paper].light, 1)
		pen.fill(blanks...)
		pen.stroke(0.6, false, blanks...) // Or a fringe of colour would show along the rim.
	}
}

// paint draws the layer along the given paths, which are in pixels.
func (l layer) paint(pen *pen, paths [][]point) {
	pen.ink(palette[l.color].light, l.opacity)
	switch l.kind {
	case strokes:
		pen.stroke(l.size, l.dashed, paths...)
	case areas:
		pen.fill(paths...)
	case symbols:
		pen.symbols(l, paths[0])
	default:
		at := point{paths[0][0][0] + 4*l.anchor[0], paths[0][0][1] - 9*l.anchor[1]}
		pen.text(l.labels[0], Ink, tickSize, at, max(0, (1-l.anchor[0])/2), 0)
	}
}

// sample returns the paths that stand for the layer in a key that starts at x
// and is centred on y.
func (l layer) sample(x, y float64) [][]point {
	switch l.kind {
	case strokes:
		return [][]point{{{x, y}, {x + keyWidth, y}}}
	case areas:
		return [][]point{rectangle(x, y-5, keyWidth, 10)}
	default:
		return [][]point{{{x + keyWidth/2, y}}}
	}
}

func (k key) paint(pen *pen, at point) {
	x, y := at[0], at[1]
	write := func(s string, c Color, gap float64) {
		pen.text(s, c, tickSize, point{x, y}, 0, 0)
		x += textWidth(s, tickSize) + gap
	}
	if f := k.field(); f != nil {
		write(k.label, Ink, 14)
		write(f.low, muted, 6)
		for _, step := range heatSteps {
			pen.ink(step.light, 1)
			pen.fill(rectangle(x, y-6, stepWidth+0.5, 12))
			x += stepWidth
		}
		x += 6
		write(f.high, muted, 0)
		return
	}
	for _, l := range k.layers {
		l.inKey().paint(pen, l.sample(x, y))
	}
	x += keyWidth + 5
	write(k.label, Ink, 0)
}

// inKey returns the layer as the legend shows it, where small symbols grow.
func (l layer) inKey() layer {
	if l.kind == symbols {
		l.size, l.opacity = max(l.size, 7), 1
	}
	return l
}
