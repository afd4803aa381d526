package certify

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// Headlines picks what to quote among the certificates of a fit: the gain on held-out rows
// with each constraint, or else the PAC-Bayesian gain.
func Headlines(all []bound.Certificate) []bound.Certificate {
	var headlines []bound.Certificate
	if c, ok := First(all, bound.VoteGain); ok {
		headlines = append(headlines, c)
	}
	for _, c := range all {
		if slices.Contains(shares, c.Of) {
			headlines = append(headlines, c)
		}
	}
	if c, ok := First(all, bound.GibbsGain); ok && headlines == nil {
		headlines = append(headlines, c)
	}
	if headlines == nil {
		return all[:min(len(all), 1)]
	}
	return headlines
}

// First returns the first certificate of a quantity.
func First(all []bound.Certificate, of string) (bound.Certificate, bool) {
	for _, c := range all {
		if c.Of == of {
			return c, true
		}
	}
	return bound.Certificate{}, false
}
