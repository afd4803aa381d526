package certify

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A certificate's method is a name that users hand back to By, to get the same certificate
// again. So it has a fixed form, which only this file writes and reads:
//
//	METHOD[, the best of METHOD, METHOD…][ at λ = RUNG]
const (
	bestOf = ", the best of "
	atRung = " at λ = "
)

// nameOfBest names the winner among methods that shared δ.
func nameOfBest(winner string, tried []string) string {
	if len(tried) == 1 {
		return winner
	}
	return winner + bestOf + strings.Join(tried, ", ")
}

// nameAtRung names a method at one of several rungs that shared δ.
func nameAtRung(name string, lambda float64, rungs int) string {
	return fmt.Sprintf("%s%s%.4g, with δ shared by %d rungs", name, atRung, lambda, rungs)
}

// namesTried returns the methods that some names stand for, each once.
func namesTried(names []string) (tried []string) {
	for _, name := range names {
		name, _, _ = strings.Cut(name, atRung)
		if _, several, ok := strings.Cut(name, bestOf); ok {
			tried = append(tried, strings.Split(several, ", ")...)
		} else {
			tried = append(tried, name)
		}
	}
	return setting.Union(tried)
}
