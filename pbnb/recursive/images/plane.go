package images

import "math"

// A plane is one channel of an image.
type plane struct {
	height, width int
	at            []float32
}

func newPlane(height, width int) plane { return plane{height, width, make([]float32, height*width)} }

// get returns a pixel, with black all around the image.
func (p plane) get(y, x int) float32 {
	if y < 0 || y >= p.height || x < 0 || x >= p.width {
		return 0
	}
	return p.at[y*p.width+x]
}

// between interpolates bilinearly.
func (p plane) between(y, x float64) float32 {
	top, left := math.Floor(y), math.Floor(x)
	i, j, down, right := int(top), int(left), float32(y-top), float32(x-left)
	return float32((1-down)*(float32((1-right)*p.get(i, j))+float32(right*p.get(i, j+1)))) +
		float32(down*(float32((1-right)*p.get(i+1, j))+float32(right*p.get(i+1, j+1))))
}

// deskew shears and shifts src so that its ink is upright and centred.
func (p plane) deskew(src plane) {
	var mass, my, mx, myy, mxy float64
	for i, v := range src.at {
		y, x, ink := float64(i/src.width), float64(i%src.width), float64(v)
		mass += ink
		my += float64(ink * y)
		mx += float64(ink * x)
		myy += float64(ink * y * y)
		mxy += float64(ink * x * y)
	}
	if mass == 0 {
		clear(p.at)
		return
	}
	my, mx = my/mass, mx/mass
	var slant float64
	if spread := myy/mass - float64(my*my); spread > 0.01 {
		slant = (mxy/mass - float64(mx*my)) / spread
	}
	for i := range p.at {
		y := float64(i/p.width) - float64(float64(p.height-1)/2)
		x := float64(i%p.width) - float64(float64(p.width-1)/2)
		p.at[i] = src.between(my+y, mx+x+float64(slant*y))
	}
}

// standardise gives the values mean 0 and variance 1, or makes them all 0.
func standardise(values []float32) {
	var sum, squares float64
	for _, v := range values {
		sum += float64(v)
	}
	mean := float32(sum / float64(len(values)))
	for i := range values {
		values[i] -= mean
		squares += float64(float64(values[i]) * float64(values[i]))
	}
	if squares > 0 {
		scale := float32(math.Sqrt(float64(len(values)) / squares))
		for i := range values {
			values[i] *= scale
		}
	}
}

// A histogram counts a plane's gradients by place and orientation.
type histogram struct {
	cells, orientations int // There are cells×cells places.
}

func (h histogram) size() int { return h.cells * h.cells * h.orientations }

// add takes gradients by central differences. Each one's length is shared
// linearly between the two nearest orientations, and between the nearest cells.
// dst holds one plane for each orientation.
func (h histogram) add(dst []float32, p plane) {
	for y := range p.height {
		top, down := h.cellOf(y, p.height)
		for x := range p.width {
			dy, dx := float64(p.get(y+1, x)-p.get(y-1, x)), float64(p.get(y, x+1)-p.get(y, x-1))
			if dy == 0 && dx == 0 {
				continue
			}
			turn := (math.Atan2(dy, dx)/(2*math.Pi) + 1) * float64(h.orientations)
			length := float32(math.Sqrt(float64(dx*dx) + float64(dy*dy)))
			part := float32(turn - math.Floor(turn))
			first := dst[int(turn)%h.orientations*h.cells*h.cells:]
			second := dst[(int(turn)+1)%h.orientations*h.cells*h.cells:]
			left, right := h.cellOf(x, p.width)
			for i, high := range [2]float32{1 - down, down} {
				for j, wide := range [2]float32{1 - right, right} {
					if row, col := top+i, left+j; row >= 0 && row < h.cells && col >= 0 && col < h.cells {
						first[row*h.cells+col] += float32(length * high * wide * (1 - part))
						second[row*h.cells+col] += float32(length * high * wide * part)
					}
				}
			}
		}
	}
}

// cellOf returns the last cell whose centre lies at or before a pixel, which may
// be −1, and how far the pixel is on the way to the next.
func (h histogram) cellOf(pixel, side int) (cell int, part float32) {
	place := (float32(pixel)+0.5)*float32(h.cells)/float32(side) + 0.5
	return int(place) - 1, place - float32(int(place))
}

func squareRoots(values []float32) {
	for i, v := range values {
		values[i] = float32(math.Sqrt(float64(v)))
	}
}
