package problem

// These add in order and round each product, so they give the same bits on every processor.

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func dot(a, b []float64) (total float64) {
	for i, v := range a {
		total += float64(v * b[i])
	}
	return total
}

func addScaled(dst []float64, scale float64, values []float64) {
	for i, v := range values {
		dst[i] += float64(scale * v)
	}
}
