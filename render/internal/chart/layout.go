package chart

import (
	"math"
	"slices"
	"strings"
)

// Measures of the page, in pixels.
const (
	pageWidth   = 760
	gutter      = 20 // Between panels.
	titleHeight = 26
	keyWidth    = 22 // Of a sample in the legend.
	keyHeight   = 19 // Of a line of the legend.
	stepWidth   = 11 // Of one step of the colour key.
	tilt        = 35 // Degrees by which long category names are turned.
	maxHeight   = 900
)

// A Layout is a chart that is ready to be drawn.
type Layout struct {
	chart  Chart
	panels []*panel
	height float64
}

// A panel's box holds its title, its plot with four margins, and its legend.
type panel struct {
	Panel
	x, y   *scale
	layers []layer
	frames [][]layer
	start  int // The frame that is shown at first.
	keys   []key

	boxLeft, boxTop, boxWidth float64
	left, right, top, bottom  float64 // Margins around the plotting area.
	plotHeight                float64
	tilted                    bool
}

// A key is an entry of the legend, with the layers whose samples it shows.
type key struct {
	name, label string
	layers      []layer
	x           float64
	line        int
}

// Lay lays a chart out.
func Lay(c Chart) *Layout {
	l := &Layout{chart: c}
	var rows [][]*panel
	for rest := c.Panels; len(rest) > 0; {
		n := 1
		if len(rest) > 1 && !rest[0].Wide && !rest[1].Wide {
			n = 2
		}
		rows, rest = append(rows, newRow(rest[:n])), rest[n:]
	}
	l.panels = slices.Concat(rows...)
	for _, p := range l.panels {
		p.alignWith(l.panels)
	}
	for _, row := range rows {
		height := 0.0
		for _, p := range row {
			p.boxTop = l.height
			p.placeX()
			p.placeKeys()
			height = max(height, p.legendTop()+p.legendHeight())
		}
		l.height += height + gutter
	}
	l.height = max(l.height-gutter+4, 1)
	return l
}

// newRow returns panels of one height, with their Y axes placed.
func newRow(described []Panel) []*panel {
	width := (pageWidth+gutter)/float64(len(described)) - gutter
	row := make([]*panel, len(described))
	plotHeight, heading := 0.0, 0.0
	for i, d := range described {
		row[i] = newPanel(d, width)
		plotHeight = max(plotHeight, row[i].naturalHeight())
		if d.Title != "" {
			heading = titleHeight
		}
	}
	for i, p := range row {
		p.boxLeft, p.top, p.plotHeight = float64(i)*(width+gutter), heading+8, plotHeight
		p.placeY()
	}
	return row
}

// alignWith gives the panel the margins of those like it above and below.
func (p *panel) alignWith(all []*panel) {
	for _, q := range all {
		if q.boxLeft == p.boxLeft && q.boxWidth == p.boxWidth && q.y.categorical() == p.y.categorical() {
			p.left, p.right = max(p.left, q.left), max(p.right, q.right)
		}
	}
}

func newPanel(d Panel, width float64) *panel {
	p := &panel{Panel: d, x: newScale(d.X), y: newScale(d.Y), boxWidth: width}
	groups := [][]Mark{d.Marks}
	if d.Slider != nil {
		for _, f := range d.Slider.Frames {
			groups = append(groups, f.Marks)
		}
		p.start = max(0, min(d.Slider.Start, len(d.Slider.Frames)-1))
	}
	for _, m := range slices.Concat(groups...) {
		m.extend(p.x, p.y)
	}
	p.x.settle()
	p.y.settle()
	lowered := make([][]layer, len(groups))
	for i, marks := range groups {
		for _, m := range marks {
			lowered[i] = append(lowered[i], m.layers(p.x, p.y)...)
		}
	}
	p.layers, p.frames = lowered[0], lowered[1:]
	return p
}

// shown returns the layers of a static picture, from the bottom. A frame's
// lines go on top, where the panel's points cannot bury them.
func (p *panel) shown() []layer {
	if len(p.frames) == 0 {
		return p.layers
	}
	var under, over []layer
	for _, l := range p.frames[p.start] {
		if l.kind == shading || l.kind == areas {
			under = append(under, l)
		} else {
			over = append(over, l)
		}
	}
	return slices.Concat(under, p.layers, over)
}

func (p *panel) wrapCategory(name string) string {
	return wrap(name, tickSize, min(0.42*p.boxWidth, 230))
}

func (p *panel) naturalHeight() float64 {
	switch {
	case p.Height > 0:
		return min(p.Height, maxHeight)
	case !p.y.categorical() && p.boxWidth == pageWidth:
		return 240
	case !p.y.categorical():
		return 180
	}
	n := float64(len(p.Y.Categories))
	row := min(max(150/n, 18), 34)
	for _, name := range p.Y.Categories {
		if strings.Contains(p.wrapCategory(name), "\n") {
			row = max(row, 2*leading+5)
		}
	}
	for _, m := range p.Marks {
		if bars, ok := m.(Bars); ok {
			row = max(row, 17*float64(len(bars.Series)))
		}
	}
	return min(math.Ceil(n*row), maxHeight)
}

// placeY chooses the ticks of the Y axis, and the margins at the sides.
func (p *panel) placeY() {
	if p.y.categorical() {
		fit := p.wrapCategory
		if p.plotHeight < 2*leading*float64(len(p.Y.Categories)) {
			fit = func(s string) string { return shorten(s, tickSize, min(0.42*p.boxWidth, 230)) }
		}
		p.y.ticks = p.y.categoryTicks(p.plotHeight/leading, fit)
	} else {
		p.y.ticks = p.y.numberTicks(p.plotHeight / 42)
	}
	p.y.Title = wrap(p.Y.Title, labelSize, p.plotHeight+10)
	p.left = math.Ceil(p.y.widestTick()) + 12 + p.y.titleDepth()
	p.right = 16
	for _, l := range p.layers {
		if l.kind == texts && l.anchor == margin {
			p.right = max(p.right, math.Ceil(textWidth(l.labels[0], tickSize))+14)
		}
	}
}

func (p *panel) placeX() {
	p.bottom = p.placeXTicks()
	p.x.Title = wrap(p.X.Title, labelSize, p.plotWidth()+2*min(p.left, p.right)-4)
	p.bottom += p.x.titleDepth()
}

// titleDepth returns the room that the axis title takes across the axis.
func (s *scale) titleDepth() float64 {
	if s.Title == "" {
		return 0
	}
	return 6 + leading*float64(1+strings.Count(s.Title, "\n"))
}

// placeXTicks returns the height that the labels take.
func (p *panel) placeXTicks() float64 {
	const oneLine = 24
	if !p.x.categorical() {
		p.x.ticks = p.x.numberTicks(min(p.plotWidth()/58, 8))
		if widest := p.x.widestTick(); widest > 40 {
			p.x.ticks = p.x.numberTicks(min(p.plotWidth()/(1.2*widest+14), 8))
		}
		if n := len(p.x.ticks); n > 0 {
			last := p.x.ticks[n-1]
			spare := (p.x.hi - last.At) / (p.x.hi - p.x.lo) * p.plotWidth()
			p.right = max(p.right, math.Ceil(textWidth(last.Label, tickSize)/2-spare)+2)
		}
		return oneLine
	}
	n := float64(len(p.X.Categories))
	height := float64(oneLine)
	p.x.ticks = p.x.categoryTicks(n, func(s string) string {
		label := wrap(s, tickSize, p.plotWidth()/n-6)
		p.tilted = p.tilted || strings.ReplaceAll(label, "\n", " ") != Plain(s) || textWidth(label, tickSize) > p.plotWidth()/n
		if strings.Contains(label, "\n") {
			height = oneLine + leading
		}
		return label
	})
	if !p.tilted {
		return height
	}
	sin, cos := math.Sincos(tilt * math.Pi / 180)
	p.x.ticks = p.x.categoryTicks(p.plotWidth()*sin/leading, func(s string) string { return shorten(s, tickSize, 120) })
	p.left = max(p.left, math.Ceil(cos*textWidth(p.x.ticks[0].Label, tickSize)-p.plotWidth()/n/2)+6)
	return oneLine + math.Ceil(sin*p.x.widestTick())
}

func (p *panel) plotWidth() float64 { return p.boxWidth - p.left - p.right }
func (p *panel) legendTop() float64 { return p.top + p.plotHeight + p.bottom + 2 }

func (p *panel) legendHeight() float64 {
	if len(p.keys) == 0 {
		return 0
	}
	return keyHeight * float64(p.keys[len(p.keys)-1].line+1)
}

// placeKeys gathers the legend and flows it into lines.
func (p *panel) placeKeys() {
	for _, l := range p.shown() {
		if l.name == "" || l.kind == texts || l.kind != shading && len(slices.Concat(l.paths...)) == 0 {
			continue
		}
		i := slices.IndexFunc(p.keys, func(k key) bool { return k.name == l.name })
		if i < 0 {
			i = len(p.keys)
			p.keys = append(p.keys, key{name: l.name, label: shorten(l.name, tickSize, p.boxWidth-keyWidth-12)})
		}
		if l.shape != uprightCap && l.shape != flatCap {
			p.keys[i].layers = append(p.keys[i].layers, l)
		}
	}
	total, widest := 0.0, 0.0
	for _, k := range p.keys {
		total, widest = total+k.width()+16, max(widest, k.width())
	}
	indent := p.left
	if total-16 > p.boxWidth-indent && (p.y.categorical() || widest > p.boxWidth-indent) {
		indent = 2
	}
	x, line := indent, 0
	for i := range p.keys {
		k := &p.keys[i]
		if x > indent && (x+k.width() > p.boxWidth || p.keys[i-1].field() != nil) {
			x, line = indent, line+1
		}
		k.x, k.line = x, line
		x += k.width() + 16
	}
}

// field returns the field of which k is the colour key, or nil.
func (k key) field() *field {
	if len(k.layers) == 0 {
		return nil
	}
	return k.layers[0].field
}

func (k key) width() float64 {
	if f := k.field(); f != nil {
		return textWidth(k.label+f.low+f.high, tickSize) + stepWidth*float64(len(heatSteps)) + 26
	}
	return keyWidth + 5 + textWidth(k.label, tickSize)
}

// Alt returns a description of the picture in words.
func (l *Layout) Alt() string {
	if l.chart.Alt != "" {
		return l.chart.Alt
	}
	var parts []string
	for _, p := range l.panels {
		axes := slices.DeleteFunc([]string{p.Y.Title, p.X.Title}, func(s string) bool { return s == "" })
		parts = append(parts, prefix(p.Title)+strings.Join(axes, " against "))
	}
	return prefix(l.chart.Title) + strings.Join(parts, "; ") + "."
}
