package certify

import "github.com/pbnb/pbnb/pbnb/bound"

// Headlines picks what to quote among the certificates of a fit.
func Headlines(all []bound.Certificate) []bound.Certificate {
	vote, held := First(all, bound.VoteGain)
	posterior, ok := First(all, bound.GibbsGain)
	rate, rationed := First(all, bound.ActionRate)
	switch {
	case held && rationed:
		return []bound.Certificate{vote, rate}
	case held && ok && posterior.Lower != nil && *posterior.Lower > 0:
		return []bound.Certificate{vote, posterior}
	case held:
		return []bound.Certificate{vote}
	case ok:
		return []bound.Certificate{posterior}
	default:
		return all[:min(len(all), 1)]
	}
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
