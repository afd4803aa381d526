package payoff

import (
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// Constraint limits the mean, over the population, of something that decisions use up.
// A policy keeps to it by charging a price for that use, and a certificate claims the limit.
type Constraint struct {
	Name  string // The call that states it.
	Of    string // The quantity of its certificate.
	Usage Row    // What each action uses under each outcome.
	Limit float64
}

// Constraints lists those that the spec states.
func (s Spec) Constraints() []Constraint {
	var all []Constraint
	if s.Budget > 0 {
		all = append(all, Constraint{Name: "Budget", Of: bound.ActionRate, Usage: Row{{1, 1}, {0, 0}}, Limit: s.Budget})
	}
	return all
}

// MostUsed returns the most that one decision can use.
func (c Constraint) MostUsed() float64 {
	return max(slices.Max(c.Usage[0][:]), slices.Max(c.Usage[1][:]))
}

// Variance returns the largest variance that the usage can have if its mean is the limit.
func (c Constraint) Variance() float64 {
	least := min(slices.Min(c.Usage[0][:]), slices.Min(c.Usage[1][:]))
	return (c.Limit - least) * (c.MostUsed() - c.Limit)
}

// Breach returns a warning if the mean use by the named rule, on so many independent
// rows, is over the limit by more than a rule that aims at it would miss by chance.
func (c Constraint) Breach(name string, used float64, rows int) []string {
	if !(used > c.Limit+float64(3*math.Sqrt(c.Variance()/float64(rows)))) {
		return nil
	}
	return []string{fmt.Sprintf("%s acts on %.3g%% of the rows, which is over the %s of %.4g%%. "+
		"Give its own payoffs that budget too.",
		name, 100*used, c.Name, 100*c.Limit)}
}
