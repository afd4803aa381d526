package render

import (
	"fmt"
	"html/template"

	"github.com/pbnb/pbnb/render/internal/chart"
	"github.com/pbnb/pbnb/render/internal/display"
)

// foreign returns the way to show a value that draws itself, if it is one.
func foreign(value any) (Card, bool) {
	var picture chart.Picture
	var err error
	switch v := value.(type) {
	case interface{ HTML() string }:
		return Card{parts: []part{markup{v.HTML(), value}}, bare: true}, true
	case interface{ HTML() template.HTML }:
		return Card{parts: []part{markup{string(v.HTML()), value}}, bare: true}, true
	case chart.Plot:
		picture, err = chart.PlotPicture(v)
	case chart.EChart:
		picture, err = chart.EChartPicture(v)
	default:
		return Card{}, false
	}
	return Card{parts: []part{drawing(picture)}, err: err, bare: true}, true
}

// markup is a user's own HTML, which is shown as it is.
type markup struct {
	html  string
	value any
}

func (m markup) HTML() string { return m.html }

func (m markup) String() string {
	if s, ok := m.value.(fmt.Stringer); ok {
		return s.String()
	}
	return fmt.Sprintf("[HTML] A %T.", m.value)
}

func (m markup) pieces() []display.Piece {
	return []display.Piece{{HTML: m.html, Plain: paragraph(m.String()).HTML()}}
}

// A drawing is a user's own plot or chart.
type drawing chart.Picture

func (d drawing) HTML() string            { return chart.Picture(d).HTML() }
func (d drawing) String() string          { return "[Figure] " + d.Alt }
func (d drawing) pieces() []display.Piece { return []display.Piece{{Picture: new(chart.Picture(d))}} }
