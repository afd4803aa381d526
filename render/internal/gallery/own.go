package gallery

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

// A Badge is a user's value that writes its own HTML.
type Badge string

// HTML returns the badge in a tag that a sanitiser would spoil.
func (b Badge) HTML() string { return "<mark>" + string(b) + "</mark>" }

// Own returns a user's own gonum plot, go-echarts chart and HTML.
func Own() []any {
	p := plot.New()
	p.Title.Text = "My own plot"
	p.Add(must(plotter.NewLine(plotter.XYs{{X: 0, Y: 1}, {X: 1, Y: 3}, {X: 2, Y: 2}})))
	bar := charts.NewBar()
	bar.SetGlobalOptions(charts.WithTitleOpts(opts.Title{Title: "My own chart"}))
	bar.SetXAxis([]string{"a", "b"}).AddSeries("count", []opts.BarData{{Value: 3}, {Value: 5}})
	return []any{p, bar, Badge("approved")}
}
