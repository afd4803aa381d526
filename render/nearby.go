package render

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render/internal/chart"
)

const (
	nearbyRows = 5000
	// A rare category keeps this many rows, however large the table is.
	rowsPerCell = 60
	// A point is blank unless the rows near it weigh as much as this many at its centre.
	leastNear = 0.7
	borrowed  = 12 // How many rows the wide kernel counts for.
)

// nearby is some real rows on the axes of a boundary.
type nearby struct {
	dimensions []dimension
	rows       []int // Of the whole table, in random order but that rare categories come first.
	cases      *table.Table
}

// newNearby draws rows that lie on the axes.
func newNearby(data *table.Table, dimensions []dimension) (n nearby, err error) {
	n.dimensions = dimensions
	var later []int
	held := map[[2]float64]int{}
	for _, row := range rand.New(rand.NewPCG(0, 0)).Perm(data.Len()) {
		var cell [2]float64
		placed := true
		for k, d := range dimensions {
			p := d.position(row, 0)
			placed = placed && !math.IsNaN(p)
			if d.levels != nil {
				cell[k] = p
			}
		}
		if !placed {
			continue
		}
		held[cell]++
		if held[cell] <= 3 {
			n.rows = append(n.rows, row)
		} else if held[cell] <= rowsPerCell || len(later) < nearbyRows {
			later = append(later, row)
		}
	}
	n.rows = append(n.rows, later...)
	n.cases, err = data.Rows(n.rows)
	return n, err
}

// over returns, at each node of a grid, the share of the rows near it to which a surface
// gives the first action, among those that it decides.
func (n nearby) over(shares surface) (chart.Heat, error) {
	if len(n.rows) == 0 {
		return n.mean(nil), nil
	}
	acts, err := shares(n.cases)
	if err != nil {
		return chart.Heat{}, err
	}
	for j, share := range acts {
		acts[j] = math.Ceil(min(max(share, 0), 1) - 0.5)
	}
	return n.mean(acts), nil
}

// mean returns, at each node of a grid, the mean of a value from 0 to 1 over the rows near it,
// but for those where it is NaN. Rows count by a normal kernel, and only in their own category.
// Where they are few, a kernel three times as wide weighs in, or else each lone row would
// paint an island.
func (n nearby) mean(acts []float64) chart.Heat {
	x := n.dimensions[0]
	y := dimension{levels: []int{0}}
	h := chart.Heat{X: x.nodes(120), Y: []float64{0}}
	if len(n.dimensions) == 2 {
		y = n.dimensions[1]
		h.X, h.Y = x.nodes(84), y.nodes(54)
	}
	all, acted := make([]float64, len(h.X)*len(h.Y)), make([]float64, len(h.X)*len(h.Y))
	for j, row := range n.rows {
		if math.IsNaN(acts[j]) {
			continue
		}
		// Each row is shared among the four nodes around it.
		i, across := between(h.X, x.position(row, 0))
		k, up := 0, 0.0
		if y.column != nil {
			k, up = between(h.Y, y.position(row, 0))
		}
		weights := [4]float64{(1 - across) * (1 - up), across * (1 - up), (1 - across) * up, across * up}
		for corner, weight := range weights {
			node := (k+corner/2)*len(h.X) + i + corner%2
			if weight > 0 {
				all[node] += weight
				acted[node] += weight * acts[j]
			}
		}
	}
	wide, tall := n.bandwidth(x, len(h.X)), n.bandwidth(y, len(h.Y))
	near := func(z []float64, times float64) []float64 {
		return blur(blur(z, 1, len(h.X), times*wide), len(h.X), len(h.Y), times*tall)
	}
	h.Z = near(acted, 1)
	dense, around, aroundActed := near(all, 1), near(all, 3), near(acted, 3)
	for node, nearest := range near(all, 0.55) {
		h.Z[node] = (h.Z[node] + borrowed*aroundActed[node]/around[node]) / (dense[node] + borrowed)
		if nearest < leastNear {
			h.Z[node] = math.NaN()
		}
	}
	return h
}

// between returns the last of some evenly spaced nodes at or below a position, and how far
// the position is on its way to the next.
func between(nodes []float64, position float64) (int, float64) {
	last := len(nodes) - 1
	if last == 0 {
		return 0, 0
	}
	whole, part := math.Modf((position/2 - nodes[0]/2) / (nodes[last]/2 - nodes[0]/2) * float64(last))
	if part > 1-1e-9 {
		whole++
	}
	if part < 1e-9 || part > 1-1e-9 {
		part = 0
	}
	return int(whole), part
}

// bandwidth returns the kernel's deviation along an axis of that many nodes, in nodes. It is
// a little above Scott's rule, since a contour shows noise more than a density does.
// Where the values are far apart, it reaches across most of their gaps.
func (n nearby) bandwidth(d dimension, nodes int) float64 {
	if d.levels != nil || len(n.rows) < 2 {
		return 0
	}
	places := make([]float64, len(n.rows))
	for j, row := range n.rows {
		places[j] = (d.position(row, 0)/2 - d.low/2) / (d.high/2 - d.low/2) * float64(nodes-1)
	}
	scott := stat.StdDev(places, nil) * math.Pow(float64(len(places)), -1/float64(4+len(n.dimensions)))
	slices.Sort(places)
	return max(1.5*scott, 0.4*float64(nodes)/float64(max(len(slices.Compact(places)), 6)), 1)
}

// blur sums along an axis of n nodes that lie stride apart in z, with a normal kernel
// whose peak is 1.
func blur(z []float64, stride, n int, deviation float64) []float64 {
	kernel := []float64{1}
	for d := 1.0; d < 4*deviation; d++ {
		kernel = append(kernel, math.Exp(-d*d/(2*deviation*deviation)))
	}
	out := make([]float64, len(z))
	for k, v := range z {
		for i, d := k/stride%n, 1-len(kernel); d < len(kernel) && v > 0; d++ {
			if i+d >= 0 && i+d < n {
				out[k+d*stride] += v * kernel[max(d, -d)]
			}
		}
	}
	return out
}
