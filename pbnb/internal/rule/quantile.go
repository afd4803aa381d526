package rule

// Quantiles returns the given quantiles, over the voters, of each of a class's
// coefficients. It returns none for a class that has no weight in the vote.
func (c *Cloud) Quantiles(class int, ps ...float64) (quantiles [][]float64) {
	var theta, weights []float64
	for _, rung := range c.Voting().Rungs {
		for _, block := range rung.Blocks {
			if block.Class == class {
				theta = append(theta, block.Theta...)
				for _, w := range block.Weights {
					weights = append(weights, rung.Weight*w)
				}
			}
		}
	}
	if weights == nil {
		return nil
	}
	values, width := make([]weighted, len(weights)), len(theta)/len(weights)
	for j := range width {
		for i := range values {
			values[i] = weighted{theta[i*width+j], weights[i]}
		}
		quantiles = append(quantiles, nil)
		for _, p := range ps {
			quantiles[j] = append(quantiles[j], weightedQuantile(values, p))
		}
	}
	return quantiles
}

type weighted struct{ value, weight float64 }

// weightedQuantile returns the least value at or below which lies the share p of
// the weight. It reorders the values, of which there must be at least one.
//
// It partitions and does not sort, because a figure that is redrawn in every
// cell asks for three quantiles of each coefficient over ten thousand particles.
func weightedQuantile(values []weighted, p float64) float64 {
	wanted := 0.0
	for _, v := range values {
		wanted += float64(p * v.weight)
	}
	for {
		pivot := values[len(values)/2].value
		var below, equal float64
		low, high := 0, len(values) // Values before low are smaller, and those from high on larger.
		for i := 0; i < high; {
			switch v := values[i]; {
			case v.value < pivot:
				values[i], values[low] = values[low], v
				below, low, i = below+v.weight, low+1, i+1
			case v.value > pivot:
				high--
				values[i], values[high] = values[high], v
			default:
				equal, i = equal+v.weight, i+1
			}
		}
		switch {
		case wanted <= below && low > 0:
			values = values[:low]
		case wanted > below+equal && high < len(values):
			values, wanted = values[high:], wanted-below-equal
		default:
			return pivot
		}
	}
}
