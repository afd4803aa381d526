package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Measures of the page, in pixels.
const (
	pageWidth = 760
	pairWidth = 560 // The narrowest page on which panels stand side by side.
	gutter    = 20  // Between panels.
	maxHeight = 900 // Of a plot, unless its categories need more.
	minHeight = 50
)

// A Layout is a chart that is ready to be drawn.
type Layout struct {
	chart         Chart
	content       []panel  // The panels before they are placed.
	panels        []*panel // The same, on a page of this size:
	width, height float64
	notice        string // Stands in for the panels.
}

// A panel's box holds its title, its plot with four margins, and its legend.
type panel struct {
	Panel
	x, y   *scale
	layers []layer
	frames [][]layer
	start  int // The frame that is shown at first.

	heading                   string
	keys                      []key
	boxLeft, boxTop, boxWidth float64
	left, right, top, bottom  float64 // Margins around the plotting area.
	plotHeight                float64
	tilt                      float64 // Degrees by which the names along X are turned.
	// values, if set, holds for each category the texts of the right margin,
	// which for want of room stand under its name.
	values []string
}

// Lay lays a chart out. The result is higher than the chart's Height if its
// labels do not fit in that.
func Lay(c Chart) *Layout {
	base := Layout{chart: c}
	for _, d := range c.Panels {
		base.content = append(base.content, newPanel(d, c.Grey))
	}
	width := cmp.Or(c.Width, pageWidth)
	if c.Height == 0 {
		return base.arranged(width, 1)
	}
	best := base.arranged(width, 0)
	for low, high := 0.0, c.Height/minHeight; high-low > 0.002; {
		mid := (low + high) / 2
		if l := base.arranged(width, mid); l.height > c.Height {
			high = mid
		} else {
			best, low = l, mid
		}
	}
	best.height = max(best.height, c.Height)
	return best
}

// Height returns the height of the picture in pixels.
func (l *Layout) Height() float64 { return l.height }

// arranged places the panels on a page of some width, with their plots stretched
// in height by a factor.
func (l Layout) arranged(width, stretch float64) *Layout {
	l.width = width
	l.height = 0
	l.panels = nil
	for _, p := range l.content {
		p.x, p.y = new(*p.x), new(*p.y)
		l.panels = append(l.panels, &p)
	}
	var rows [][]*panel
	for rest := l.panels; len(rest) > 0; {
		n := 1
		if len(rest) > 1 && !rest[0].Wide && !rest[1].Wide && width >= pairWidth {
			n = 2
		}
		rows = append(rows, rest[:n])
		rest = rest[n:]
		for i, p := range rows[len(rows)-1] {
			p.boxWidth = (width+gutter)/float64(n) - gutter
			p.boxLeft = float64(i) * (p.boxWidth + gutter)
		}
	}
	l.placeHeadings()
	for _, row := range rows {
		placeRow(row, stretch)
	}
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
	return &l
}

// placeHeadings fits the titles, so that they can be told apart.
func (l *Layout) placeHeadings() {
	var titles []string
	for _, p := range l.panels {
		titles = append(titles, p.Title)
	}
	fitted := map[float64][]string{}
	for i, p := range l.panels {
		if fitted[p.boxWidth] == nil {
			fitted[p.boxWidth] = room{titleSize, p.boxWidth - 4, 2}.fitAll(titles)
		}
		p.heading = fitted[p.boxWidth][i]
	}
}

// plotGap lies between a heading and its plot.
const plotGap = 8

// placeRow gives panels one height, and places their Y axes.
func placeRow(row []*panel, stretch float64) {
	plotHeight := 0.0
	heading := 0.0
	for _, p := range row {
		p.placeValues()
		plotHeight = max(plotHeight, math.Ceil(stretch*p.naturalHeight()), p.leastHeight())
		if p.heading != "" {
			heading = max(heading, 9+titleLeading*float64(lineCount(p.heading)))
		}
	}
	for _, p := range row {
		p.top = heading + plotGap
		p.plotHeight = plotHeight
		p.placeY()
	}
}

// alignWith gives the panel the margins of those like it above and below, as
// far as its plot can spare the room.
func (p *panel) alignWith(all []*panel) {
	for _, q := range all {
		left, right := max(p.left, q.left), max(p.right, q.right)
		if q.boxLeft == p.boxLeft && q.boxWidth == p.boxWidth && q.y.categorical() == p.y.categorical() &&
			left+right <= marginShare*p.boxWidth {
			p.left, p.right = left, right
		}
	}
}

func newPanel(d Panel, grey bool) panel {
	p := panel{Panel: d, x: newScale(d.X), y: newScale(d.Y)}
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
	styles := greyStyles{}
	for i, marks := range slices.Backward(groups) { // A frame's boundary has the first choice of style.
		for _, m := range marks {
			layers := m.layers(p.x, p.y)
			if grey {
				styles.apply(m, layers)
			}
			lowered[i] = append(lowered[i], layers...)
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

func (p *panel) plotWidth() float64 { return p.boxWidth - p.left - p.right }

// Text returns the words of the picture, unabridged.
func (l *Layout) Text() string {
	var texts []string
	for _, p := range l.panels {
		texts = slices.Concat(texts, []string{p.Title, p.X.Title, p.Y.Title}, p.X.Categories, p.Y.Categories)
		for _, layer := range p.shown() {
			texts = append(texts, layer.name)
			if layer.kind == shading {
				texts = append(texts, layer.field.low, layer.field.high)
			} else if layer.inMargin() {
				texts = append(texts, layer.labels...)
			}
		}
	}
	return Plain(strings.Join(texts, " "))
}

// Description says in words what the chart shows.
func (c Chart) Description() string {
	if c.Alt != "" {
		return Plain(c.Alt)
	}
	var parts []string
	for _, p := range c.Panels {
		axes := slices.DeleteFunc([]string{p.Y.Title, p.X.Title}, func(s string) bool { return s == "" })
		parts = append(parts, prefix(p.Title)+strings.Join(axes, " against "))
	}
	return Plain(prefix(c.Title) + strings.Join(parts, "; ") + ".")
}
