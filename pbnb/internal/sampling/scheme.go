package sampling

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/table"
)

// Kind says which rows a scheme sets aside.
type Kind int

// Under a table's Time, Random sets the latest rows aside too.
const (
	None Kind = iota
	Random
	Last
)

// Scheme is a user's statement of which rows are set aside for testing.
type Scheme struct {
	Kind  Kind
	Share float64
}

// String returns the call that makes the scheme.
func (s Scheme) String() string {
	switch s.Kind {
	case Random:
		return fmt.Sprintf("Random(%g)", s.Share)
	case Last:
		return fmt.Sprintf("Last(%g)", s.Share)
	}
	return "none"
}

// Err checks the share.
func (s Scheme) Err() error {
	if s.Kind != None && !(s.Share > 0 && s.Share < 1) {
		return fmt.Errorf("%s: want a share between 0 and 1, such as 0.3", s)
	}
	return nil
}

// Caveats returns one if the scheme says that the rows are in order, and their table does not.
func (s Scheme) Caveats(stated table.Sampling) []string {
	if s.Kind != Last || stated.Time != "" {
		return nil
	}
	return []string{OrderCaveat(s.String())}
}

// OrderCaveat is the caveat of a holdout that declares an order or groups.
func OrderCaveat(split string) string {
	return split + " declares that the rows are ordered or grouped, and certificates assume independent, " +
		"identically distributed rows. " +
		"If they are, split with Random. If not, state their Clusters or Time with the table's Sampled."
}
