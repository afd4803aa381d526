package images

import "fmt"

// Features names a fixed feature map. Each ends by giving one image's features
// mean 0 and variance 1, which suits both families of package recursive.
type Features string

const (
	// Pixels is the grey levels themselves.
	Pixels Features = "pixels"
	// Gradients is the square roots of a histogram of gradients, over 12 signed
	// orientations and a 7×7 grid of overlapping cells: 588 features.
	Gradients Features = "gradients"
	// WideGradients is a convolutional network of two layers with nothing to
	// train: 2188 features. The image is centred and sheared upright. To its
	// Gradients are added the gradients (8 orientations, 5×5 cells) of each of
	// eight finer orientation maps (14×14), which respond to corners, curves
	// and the ends of strokes.
	WideGradients Features = "wide gradients"
)

// mapper returns the number of features, and a function that adds them to zeros.
func (f Features) mapper(height, width int) (int, func(dst []float32, image plane), error) {
	coarse := histogram{cells: 7, orientations: 12}
	switch f {
	case Pixels:
		return height * width, func(dst []float32, image plane) { copy(dst, image.at) }, nil
	case Gradients:
		return coarse.size(), func(dst []float32, image plane) {
			coarse.add(dst, image)
			squareRoots(dst)
		}, nil
	case WideGradients:
		fine := histogram{cells: 14, orientations: 8}
		second := histogram{cells: 5, orientations: 8}
		upright := newPlane(height, width)
		maps := make([]float32, fine.size())
		return coarse.size() + fine.orientations*second.size(), func(dst []float32, image plane) {
			upright.deskew(image)
			coarse.add(dst, upright)
			clear(maps)
			fine.add(maps, upright)
			squareRoots(maps)
			area := fine.cells * fine.cells
			for o := range fine.orientations {
				second.add(dst[coarse.size()+o*second.size():], plane{fine.cells, fine.cells, maps[o*area:][:area]})
			}
			squareRoots(dst)
		}, nil
	}
	return 0, nil, fmt.Errorf("images: no feature map is called %q: use Pixels, Gradients or WideGradients", string(f))
}
