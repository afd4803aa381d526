package render

import "github.com/pbnb/pbnb/render/internal/chart"

// Preview returns the PNG that a notebook keeps of the figure, or nil if it has an error.
func (f Figure) Preview() []byte {
	f = f.made()
	if f.Err() != nil {
		return nil
	}
	return chart.Lay(f.chart).Preview()
}
