package chart

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// A livePanel is what live.js needs to draw one panel. Option is the ECharts
// option; the script adds what JSON cannot carry (functions, and the colours of
// the page's theme) from the other fields.
type livePanel struct {
	Title  string         `json:"title"`
	Width  float64        `json:"width"`
	Height float64        `json:"height"`
	Option map[string]any `json:"option"`
	X      liveAxis       `json:"x"`
	Y      liveAxis       `json:"y"`
	Styles []liveStyle    `json:"styles"` // One for each series of Option.
	Keys   []liveKey      `json:"keys"`
	Indent float64        `json:"indent"` // Of the legend.
	Slider *liveSlider    `json:"slider,omitempty"`
}

type liveAxis struct {
	Title      string   `json:"title"`
	Ticks      []tick   `json:"ticks"`
	Categories []string `json:"categories,omitempty"`
	Log        bool     `json:"log,omitempty"`
	Percent    bool     `json:"percent,omitempty"`
	Years      bool     `json:"years,omitempty"`
}

type liveStyle struct {
	Kind    kind       `json:"kind"`
	Frame   int        `json:"frame"` // Or −1, for a layer of every frame.
	Color   Color      `json:"color"`
	Opacity float64    `json:"opacity"`
	Size    float64    `json:"size"`
	Dashed  bool       `json:"dashed,omitempty"`
	Shape   Shape      `json:"shape,omitempty"`
	Hover   bool       `json:"hover,omitempty"`
	Labels  []string   `json:"labels,omitempty"`
	Anchor  point      `json:"anchor,omitzero"`
	Field   *liveField `json:"field,omitempty"`
}

type liveField struct {
	X     []json.Number `json:"x"`
	Y     []json.Number `json:"y"`
	Sharp bool          `json:"sharp,omitempty"`
	Z     []byte        `json:"z"` // In 250ths, rounded up, so that each share keeps its step of colour. A blank is 255.
	Above string        `json:"above,omitempty"`
	Below string        `json:"below,omitempty"`
}

type liveKey struct {
	Name    string      `json:"name"`
	Samples []liveStyle `json:"samples"`
	Ends    []string    `json:"ends,omitempty"` // Of a colour key.
}

type liveSlider struct {
	Title  string   `json:"title"`
	Labels []string `json:"labels"`
	Start  int      `json:"start"`
}

// coordinate writes a position with no more digits than a reader can use.
func (s *scale) coordinate(p float64) json.Number {
	digits := 5 + int(max(0, math.Log10(max(-s.lo, s.hi)/(s.hi-s.lo))+1))
	return json.Number(strconv.FormatFloat(p, 'g', digits, 64))
}

func (s *scale) live(title string) liveAxis {
	return liveAxis{Title: Plain(title), Ticks: append([]tick{}, s.ticks...), Categories: s.Categories, Log: s.Log, Percent: s.Percent, Years: years(s.lo, s.hi)}
}

func pixels(v float64) string { return strconv.FormatFloat(v, 'f', 0, 64) }

func (p *panel) live() livePanel {
	const top = 8 // The title stands outside the chart.
	out := livePanel{
		Title: Plain(p.Title), Width: p.boxWidth, Height: top + p.plotHeight + p.bottom,
		X: p.x.live(p.X.Title), Y: p.y.live(p.Y.Title), Styles: []liveStyle{}, Keys: []liveKey{},
	}
	xLabels := &opts.AxisLabel{Show: opts.Bool(true)}
	if p.tilted {
		xLabels.Rotate = tilt
	}
	c := charts.NewCustom()
	c.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "item"}),
		charts.WithGridOpts(opts.Grid{Left: pixels(p.left), Right: pixels(p.right), Top: pixels(top), Bottom: pixels(p.bottom)}),
		charts.WithXAxisOpts(opts.XAxis{
			Type: "value", Min: p.x.lo, Max: p.x.hi, AxisLabel: xLabels,
			Name: p.x.Title, NameLocation: "middle", NameGap: int(p.bottom - p.x.titleDepth() + 3),
		}),
		charts.WithYAxisOpts(opts.YAxis{
			Type: "value", Min: p.y.lo, Max: p.y.hi, Inverse: opts.Bool(p.y.categorical()), AxisLabel: &opts.AxisLabel{Show: opts.Bool(true)},
			Name: p.y.Title, NameLocation: "middle", NameGap: int(p.left - p.y.titleDepth() + 4),
		}),
	)
	c.MultiSeries = charts.MultiSeries{}
	for frame, layers := range append([][]layer{p.layers}, p.frames...) {
		for _, l := range layers {
			c.MultiSeries = append(c.MultiSeries, p.series(l))
			out.Styles = append(out.Styles, p.style(l, frame-1))
		}
	}
	c.Validate()
	out.Option = c.JSON()

	for _, k := range p.keys {
		out.Indent = p.keys[0].x
		key := liveKey{Name: k.name, Samples: []liveStyle{}}
		if f := k.field(); f != nil {
			key.Ends = []string{f.low, f.high}
		}
		for _, l := range k.layers {
			l.labels, l.field = nil, nil
			key.Samples = append(key.Samples, p.style(l.inKey(), -1))
		}
		out.Keys = append(out.Keys, key)
	}
	if len(p.frames) > 1 {
		out.Slider = &liveSlider{Title: p.Slider.Title, Start: p.start}
		for _, f := range p.Slider.Frames {
			out.Slider.Labels = append(out.Slider.Labels, f.Label)
		}
	}
	return out
}

// series returns a layer's data: a point to an item, with a gap between lines,
// or a whole polygon to an item.
func (p *panel) series(l layer) charts.SingleSeries {
	data := []any{}
	for i, path := range l.paths {
		if i > 0 && l.kind == strokes {
			data = append(data, "-")
		}
		var polygon []json.Number
		for _, q := range path {
			xy := []json.Number{p.x.coordinate(q[0]), p.y.coordinate(q[1])}
			if l.kind == areas {
				polygon = append(polygon, xy...)
			} else {
				data = append(data, xy)
			}
		}
		if l.kind == areas {
			data = append(data, polygon)
		}
	}
	s := charts.SingleSeries{Name: l.name, Type: "custom", Data: data}
	switch l.kind {
	case strokes:
		s.Type = "line"
	case symbols:
		s.Type = "scatter"
	default: // The script draws it.
	}
	return s
}

func (p *panel) style(l layer, frame int) liveStyle {
	s := liveStyle{
		Kind: l.kind, Frame: frame, Color: l.color, Opacity: l.opacity, Size: l.size,
		Dashed: l.dashed, Shape: l.shape, Hover: l.hover, Labels: l.labels, Anchor: l.anchor,
	}
	if f := l.field; f != nil {
		s.Field = &liveField{Sharp: f.sharp, Above: f.above, Below: f.below}
		for _, x := range f.x {
			s.Field.X = append(s.Field.X, p.x.coordinate(x))
		}
		for _, y := range f.y {
			s.Field.Y = append(s.Field.Y, p.y.coordinate(y))
		}
		for k, z := range f.z {
			s.Field.Z = append(s.Field.Z, byte(math.Ceil(250*z-1e-6)))
			if f.blank != nil && f.blank[k] {
				s.Field.Z[k] = 255
			}
		}
	}
	return s
}
