package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// PDF returns the picture as one page of vector graphics. Its text is text, in
// embedded fonts. The same chart gives the same bytes.
func (l *Layout) PDF() ([]byte, error) {
	width, height := l.size(printZoom)
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: float64(width), Ht: float64(height)}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddPage()
	l.paint(&pen{
		canvas: &pdfCanvas{doc: doc, height: float64(height), fonts: map[string]bool{}},
		zoom:   printZoom,
		cubics: true,
	})
	var b bytes.Buffer
	if err := doc.Output(&b); err != nil {
		return nil, fmt.Errorf("drawing a PDF: %w", err)
	}
	return b.Bytes(), nil
}

// A pdfCanvas stands in for gonum/plot's, which knows only the letters of
// Windows-1252, and so no λ. Only text can be moved and turned on it.
type pdfCanvas struct {
	doc     *fpdf.Fpdf
	height  float64
	fonts   map[string]bool // The styles that are embedded so far.
	origin  vg.Point
	degrees float64
}

func (c *pdfCanvas) Push()                  {}
func (c *pdfCanvas) Pop()                   { c.origin, c.degrees = vg.Point{}, 0 }
func (c *pdfCanvas) Translate(to vg.Point)  { c.origin = to }
func (c *pdfCanvas) Rotate(radians float64) { c.degrees = radians * 180 / math.Pi }

func (c *pdfCanvas) xy(p vg.Point) (x, y float64) { return float64(p.X), c.height - float64(p.Y) }

func (c *pdfCanvas) SetColor(ink color.Color) {
	n := color.NRGBAModel.Convert(ink).(color.NRGBA)
	r, g, b := int(n.R), int(n.G), int(n.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(n.A)/255, "Normal")
}

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(float64(width)) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for i, length := range pattern {
		lengths[i] = float64(length)
	}
	c.doc.SetDashPattern(lengths, float64(offset))
}

func (c *pdfCanvas) Fill(path vg.Path)   { c.draw(path, "F") }
func (c *pdfCanvas) Stroke(path vg.Path) { c.draw(path, "D") }

func (c *pdfCanvas) draw(path vg.Path, style string) {
	for _, step := range path {
		x, y := c.xy(step.Pos)
		switch step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.CurveComp:
			x0, y0 := c.xy(step.Control[0])
			x1, y1 := c.xy(step.Control[1])
			c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.LineTo(x, y)
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(f font.Face, at vg.Point, line string) {
	style, ttf := "", liberationsansregular.TTF
	if f.Font.Weight > 0 {
		style, ttf = "B", liberationsansbold.TTF
	}
	if !c.fonts[style] {
		c.fonts[style] = true
		c.doc.AddUTF8FontFromBytes("LiberationSans", style, slices.Clone(ttf)) // fpdf may write into it.
	}
	c.doc.SetFont("LiberationSans", style, float64(f.Font.Size))
	if c.degrees != 0 {
		c.doc.TransformBegin()
		defer c.doc.TransformEnd()
		x, y := c.xy(c.origin)
		c.doc.TransformRotate(c.degrees, x, y)
	}
	x, y := c.xy(c.origin.Add(at))
	c.doc.Text(x, y, strings.Map(func(r rune) rune {
		if lacks(r) {
			return '□'
		}
		return r
	}, line))
}
