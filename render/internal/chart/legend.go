package chart

import "slices"

// Measures of a legend, in pixels.
const (
	keyWidth  = 22 // Of a sample.
	keyHeight = 19 // Of a line.
	stepWidth = 11 // Of one step of the colour key.
	barWidth  = stepWidth*float64(len(heatSteps)) + 12
)

// A key is an entry of the legend, with the layers whose samples it shows.
type key struct {
	name, label string
	layers      []layer
	x           float64
	line        int
	ends        []string // Of a colour key.
	split       bool     // A colour key stands on the line below its label.
}

func (p *panel) legendTop() float64 { return p.top + p.plotHeight + p.bottom + 2 }

func (p *panel) legendHeight() float64 {
	if len(p.keys) == 0 {
		return 0
	}
	return keyHeight * float64(p.keys[len(p.keys)-1].lastLine()+1)
}

func (k key) lastLine() int {
	if k.split {
		return k.line + 1
	}
	return k.line
}

// gatherKeys makes a key for each name.
func (p *panel) gatherKeys() {
	var names []string
	for _, l := range p.shown() {
		if l.name == "" || l.kind == texts || l.kind != shading && len(slices.Concat(l.paths...)) == 0 {
			continue
		}
		i := slices.Index(names, l.name)
		if i < 0 {
			i = len(names)
			names = append(names, l.name)
			p.keys = append(p.keys, key{name: l.name})
		}
		if l.shape != uprightCap && l.shape != flatCap {
			p.keys[i].layers = append(p.keys[i].layers, l)
		}
	}
	for i, label := range (room{tickSize, p.boxWidth - keyWidth - 12, 1}).fitAll(names) {
		k := &p.keys[i]
		k.label = label
		if f := k.field(); f != nil {
			k.ends = room{tickSize, (p.boxWidth - barWidth - 4) / 2, 1}.fitAll([]string{f.low, f.high})
			k.split = k.width() > p.boxWidth-2
		}
	}
}

// placeKeys flows the legend into lines.
func (p *panel) placeKeys() {
	p.gatherKeys()
	total, widest := 0.0, 0.0
	for _, k := range p.keys {
		total = total + k.width() + 16
		widest = max(widest, k.width())
	}
	indent := p.left
	if total-16 > p.boxWidth-indent && (p.y.categorical() || widest > p.boxWidth-indent) {
		indent = 2
	}
	x, line := indent, 0
	for i := range p.keys {
		k := &p.keys[i]
		if x > indent && (x+k.width() > p.boxWidth || p.keys[i-1].ends != nil) {
			x, line = indent, p.keys[i-1].lastLine()+1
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
	if k.ends != nil {
		return textWidth(k.label+k.ends[0]+k.ends[1], tickSize) + barWidth + 14
	}
	return keyWidth + 5 + textWidth(k.label, tickSize)
}
