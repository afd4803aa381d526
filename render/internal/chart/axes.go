package chart

import (
	"math"
	"slices"
	"strings"
)

const (
	marginShare = 0.55 // The most of a panel's width that its two margins should take.
	nameLines   = 4    // The most lines of a category's name.
	axisLines   = 3    // The most lines of an axis title.
	maxNames    = 100  // Beyond so many categories, an axis may skip names.
)

// nameRoom returns the room for the name of a category on the Y axis.
func (p *panel) nameRoom(lines int) room { return room{tickSize, min(0.39*p.boxWidth, 230), lines} }

func (l layer) inMargin() bool { return l.kind == texts && l.anchor == margin }

// placeValues makes room in the right margin for the texts that stand there, or
// moves them under the names if the plot would be too narrow.
func (p *panel) placeValues() {
	p.right = 16
	values := make([]string, len(p.Y.Categories))
	for _, l := range p.layers {
		if l.inMargin() {
			p.right = max(p.right, math.Ceil(textWidth(l.labels[0], tickSize))+14)
			i := max(0, min(int(math.Round(l.paths[0][0][1])), len(values)-1))
			values[i] = strings.TrimPrefix(values[i]+"; "+l.labels[0], "; ")
		}
	}
	names := min(textWidth(strings.Join(p.Y.Categories, "\n"), tickSize), p.nameRoom(1).width)
	if lineCount(values...) > 0 && names+12+p.right > marginShare*p.boxWidth {
		for i, v := range values {
			values[i] = p.nameRoom(2).fit(v)
		}
		p.right = 16
		p.values = values
	}
}

// leastHeight returns the height at which every category has one line for its name.
func (p *panel) leastHeight() float64 {
	return max(minHeight, float64(min(len(p.Y.Categories), maxNames)*(1+lineCount(p.values...))*leading))
}

func (p *panel) naturalHeight() float64 {
	given := min(p.Height, maxHeight)
	switch {
	case p.y.categorical():
	case given > 0:
		return given
	case p.boxWidth >= pairWidth:
		return 240
	default:
		return 180
	}
	n := float64(len(p.Y.Categories))
	lines := max(1, min(int((maxHeight/n-5)/leading)-lineCount(p.values...), nameLines))
	row := float64((lineCount(p.nameRoom(lines).fitAll(p.Y.Categories)...)+lineCount(p.values...))*leading + 5)
	if !(given > 0) {
		given = 0
		row = max(row, min(150/n, 34))
		for _, m := range p.Marks {
			if bars, ok := m.(Bars); ok {
				row = max(row, 17*float64(len(bars.Series)))
			}
		}
	}
	return max(given, min(math.Ceil(n*row), maxHeight))
}

// placeY chooses the ticks of the Y axis, and the left margin.
func (p *panel) placeY() {
	if p.y.categorical() {
		lines := int(p.plotHeight/float64(len(p.Y.Categories))/leading) - lineCount(p.values...)
		labels := p.nameRoom(max(1, min(lines, nameLines))).fitAll(p.Y.Categories)
		for i, v := range p.values {
			labels[i] = strings.Trim(labels[i]+"\n"+v, "\n")
		}
		p.y.ticks = categoryTicks(labels, p.plotHeight/leading)
	} else {
		p.y.ticks = p.y.numberTicks(p.plotHeight / 42)
	}
	p.y.Title = room{labelSize, p.plotHeight + 10, axisLines}.fit(p.Y.Title)
	p.left = math.Ceil(p.y.widestTick()) + 12 + p.y.titleDepth()
}

// oneLine is the height of an X axis with one line of labels.
const oneLine = 24

func (p *panel) placeX() {
	if p.x.categorical() {
		p.placeXNames()
	} else {
		p.placeXNumbers()
	}
	p.x.Title = room{labelSize, p.plotWidth() + 2*min(p.left, p.right) - 4, axisLines}.fit(p.X.Title)
	p.bottom += p.x.titleDepth()
}

// titleDepth returns the room that the axis title takes across the axis.
func (s *scale) titleDepth() float64 {
	if s.Title == "" {
		return 0
	}
	return 6 + leading*float64(lineCount(s.Title))
}

func (p *panel) placeXNumbers() {
	p.widenForTexts()
	// Ask for fewer ticks until their labels stand clear of each other.
	for n := min(p.plotWidth()/58, 8); ; n-- {
		p.x.ticks = p.x.numberTicks(n)
		if !p.xTicksCrowd() || n <= 2 {
			break
		}
	}
	for p.xTicksCrowd() {
		var kept []tick
		for pair := range slices.Chunk(p.x.ticks, 2) {
			kept = append(kept, pair[0])
		}
		p.x.ticks = kept
	}
	if n := len(p.x.ticks); n > 0 {
		last := p.x.ticks[n-1]
		spare := (p.x.hi - last.At) / (p.x.hi - p.x.lo) * p.plotWidth()
		p.right = max(p.right, math.Ceil(textWidth(last.Label, tickSize)/2-spare)+2)
	}
	p.bottom = oneLine
}

func (p *panel) xTicksCrowd() bool {
	for i := 1; i < len(p.x.ticks); i++ {
		a, b := p.x.ticks[i-1], p.x.ticks[i]
		apart := (b.At - a.At) / (p.x.hi - p.x.lo) * p.plotWidth()
		if apart < (textWidth(a.Label, tickSize)+textWidth(b.Label, tickSize))/2+10 {
			return true
		}
	}
	return false
}

// widenForTexts extends the X axis until it holds the texts at the ends of bars.
func (p *panel) widenForTexts() {
	for range 4 { // Each widening moves the other texts a little.
		for _, l := range p.layers {
			if l.kind != texts || l.inMargin() || l.anchor[0] == 0 {
				continue
			}
			share := min((textWidth(l.labels[0], tickSize)+6)/p.plotWidth(), 0.4)
			at := l.paths[0][0][0]
			if l.anchor[0] > 0 {
				p.x.hi = max(p.x.hi, p.x.lo+(at-p.x.lo)/(1-share))
			} else {
				p.x.lo = min(p.x.lo, p.x.hi-(p.x.hi-at)/(1-share))
			}
		}
	}
}

// placeXNames writes the categories level if their words fit, and otherwise
// turns them as little as keeps them apart.
func (p *panel) placeXNames() {
	n := float64(len(p.X.Categories))
	level := room{tickSize, p.plotWidth()/n - 6, 2}
	fits := true
	labels := make([]string, len(p.X.Categories))
	for i, name := range p.X.Categories {
		label, ok := level.take(Plain(name))
		labels[i] = label
		fits = fits && ok && !slices.ContainsFunc(words(name), func(w string) bool {
			return textWidth(strings.TrimSpace(w), tickSize) > level.width
		})
	}
	if fits {
		p.x.ticks = categoryTicks(labels, n)
		p.bottom = oneLine + leading*float64(max(lineCount(labels...)-1, 0))
		return
	}
	labels = room{tickSize, 130, 1}.fitAll(p.X.Categories)
	left := p.left
	var sin, cos float64
	for _, p.tilt = range []float64{35, 60, 90} {
		sin, cos = math.Sincos(p.tilt * math.Pi / 180)
		p.left = left
		for i, label := range labels {
			p.left = max(p.left, math.Ceil(cos*textWidth(label, tickSize)-(float64(i)+0.5)*p.plotWidth()/n)+10)
		}
		if p.plotWidth()/n*sin >= leading && p.left <= max(left, 0.3*p.boxWidth) {
			break
		}
	}
	p.x.ticks = categoryTicks(labels, p.plotWidth()*sin/(tickSize-1))
	p.bottom = oneLine + math.Ceil(sin*p.x.widestTick())
}
