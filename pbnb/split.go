package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// Split says which rows are set aside for testing. It depends on the seed and the rows,
// never on the payoffs. Every split follows the Clusters and the Time of the table's
// sampling, as do a learner's preparation rows and its own folds. So under a Time even
// [Random] sets the latest rows aside. Under a Horizon of h, the h − 1 periods before them are not learnt from.
type Split struct{ scheme sampling.Scheme }

// Random sets aside a share of the rows, drawn at random.
func Random(share float64) Split { return Split{sampling.Scheme{Kind: sampling.Random, Share: share}} }

// Last sets aside the last rows of the table. Unless that has a Time, it makes
// certificates indicative.
func Last(share float64) Split { return Split{sampling.Scheme{Kind: sampling.Last, Share: share}} }

// String returns the call that makes the split.
func (s Split) String() string { return s.scheme.String() }
