package pbnb

import "math"

// HighestLimit returns the greatest running limit after any period. A Monitor keeps only some of its looks.
func HighestLimit(c *Certification) float64 {
	highest := math.Inf(-1)
	for _, look := range c.guarantee.Watch(0) {
		highest = max(highest, look.Lower)
	}
	return highest
}
