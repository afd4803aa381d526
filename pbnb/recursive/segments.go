package recursive

// knots cuts the range of the loss into segments, from 0 to the largest loss.
// A loss is the sum of each segment's width times the share of it that the loss
// fills. Each share lies in [0, 1], which is all that the kl inequalities ask.
type knots []float64

var zeroOne = knots{0, 1}

func (k knots) segments() int { return len(k) - 1 }

func (k knots) width(j int) float64 { return k[j+1] - k[j] }

func (k knots) share(j int, loss float64) float64 { return min(max((loss-k[j])/k.width(j), 0), 1) }

// measure returns the statistics of each segment, from the rates at which the
// new and the old distribution err on each row. old may be nil. The two are
// drawn independently, so joint rates are products.
func (k knots) measure(rows *Sample, rates, old []float64) []Statistics {
	segments := make([]Statistics, k.segments())
	n := float64(len(rates))
	for j := range segments {
		var loss, worse, better float64
		for i, r := range rates {
			share := k.share(j, rows.weights[i])
			loss += float64(share * r)
			if old != nil {
				worse += float64(share * r * (1 - old[i]))
				better += float64(share * (1 - r) * old[i])
			}
		}
		segments[j] = Statistics{Rows: len(rates), Loss: loss / n, Worse: worse / n, Better: better / n}
	}
	return segments
}

// join adds up the segments' statistics, in the units of the loss.
func (k knots) join(segments []Statistics) Statistics {
	sum := Statistics{Rows: segments[0].Rows, KL: segments[0].KL, Draws: segments[0].Draws}
	for j, s := range segments {
		sum.Loss += float64(k.width(j) * s.Loss)
		sum.Worse += float64(k.width(j) * s.Worse)
		sum.Better += float64(k.width(j) * s.Better)
	}
	return sum
}
