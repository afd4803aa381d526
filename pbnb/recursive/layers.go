package recursive

import (
	"github.com/pbnb/pbnb/pbnb/internal/kernel"
)

// layers holds one number for each weight of a dense network. A layer's matrix
// has a row for each input, and then one for the biases.
type layers []kernel.Matrix[float32]

func newLayers(widths []int) layers {
	net := make(layers, len(widths)-1)
	for l := range net {
		net[l] = kernel.NewMatrix[float32](widths[l]+1, widths[l+1])
	}
	return net
}

// newUnits returns room for a batch of rows at each of the widths.
func newUnits(batch int, widths []int) []kernel.Matrix[float32] {
	units := make([]kernel.Matrix[float32], len(widths))
	for l, width := range widths {
		units[l] = kernel.NewMatrix[float32](batch, width)
	}
	return units
}

// eachRow visits the rows in order, with the flat index of each one's first weight.
func (net layers) eachRow(visit func(first int, row []float32)) {
	first := 0
	for _, layer := range net {
		rows, cols := layer.Dims()
		for i := range rows {
			visit(first, layer.Row(i))
			first += cols
		}
	}
}

func (net layers) fill(weight func(i int) float64) {
	net.eachRow(func(first int, row []float32) {
		for j := range row {
			row[j] = float32(weight(first + j))
		}
	})
}

// apply returns in·weights + biases for layer l, in the first rows of dst.
func (net layers) apply(l int, dst, in kernel.Matrix[float32]) kernel.Matrix[float32] {
	rows, inputs := in.Dims()
	dst = dst.Slice(0, rows)
	for i := range rows {
		copy(dst.Row(i), net[l].Row(inputs))
	}
	kernel.AddProduct(dst, in, net[l].Slice(0, inputs))
	return dst
}

func rectify(x kernel.Matrix[float32]) {
	rows, _ := x.Dims()
	for i := range rows {
		row := x.Row(i)
		for j, v := range row {
			row[j] = max(v, 0)
		}
	}
}

// forward returns the outputs for a batch, and leaves every layer's in units.
func (net layers) forward(units []kernel.Matrix[float32], x kernel.Matrix[float32]) kernel.Matrix[float32] {
	for l := range net {
		x = net.apply(l, units[l], x)
		if l < len(net)-1 {
			rectify(x)
		}
	}
	return x
}

// backward stores the derivatives in the weights in gradient. units must be as
// forward left them, but with the outputs replaced by the derivatives in them.
// It overwrites the rest.
func (net layers) backward(gradient layers, units []kernel.Matrix[float32], x kernel.Matrix[float32]) {
	rows, _ := x.Dims()
	for l := len(net) - 1; l >= 0; l-- {
		in := x
		slopes := units[l].Slice(0, rows)
		if l > 0 {
			in = units[l-1].Slice(0, rows)
		}
		_, inputs := in.Dims()
		gradient[l].Clear()
		kernel.AddTransposedProduct(gradient[l].Slice(0, inputs), in, slopes)
		biases := gradient[l].Row(inputs)
		for i := range rows {
			for j, v := range slopes.Row(i) {
				biases[j] += v
			}
		}
		if l == 0 {
			return
		}
		earlier := kernel.NewMatrix[float32](rows, inputs)
		kernel.AddProduct(earlier, slopes, net[l].Slice(0, inputs).Transposed())
		for i := range rows {
			row := in.Row(i)
			for j, slope := range earlier.Row(i) {
				if row[j] > 0 {
					row[j] = slope
				}
			}
		}
	}
}
