package pbnb

import (
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
)

// Split says which rows are set aside for testing. It depends on the seed and
// the rows, never on the payoffs. A learner's preparation rows and its own folds
// follow its holdout's groups or times. Every split also follows the Clusters and the
// Time of the table's sampling, so under a Time even [Random] sets the latest rows aside.
// Unless the table states those, any split but Random makes certificates indicative.
type Split struct{ scheme sampling.Scheme }

// Random sets aside a share of the rows, drawn at random.
func Random(share float64) Split { return Split{sampling.Scheme{Kind: sampling.Random, Share: share}} }

// Last sets aside the last rows of the table.
func Last(share float64) Split { return Split{sampling.Scheme{Kind: sampling.Last, Share: share}} }

// ByGroup sets aside whole groups, drawn at random, until they hold about that
// share of the rows. The column is no predictor unless it is named as one.
//
// Deprecated: name the column as the table's Clusters, in [table.Sampling], and use
// [Random]. The groups then stay whole too, and certificates are rigorous.
func ByGroup(column string, share float64) Split {
	return Split{sampling.Scheme{Kind: sampling.ByGroup, Share: share, Column: column}}
}

// ByTime sets aside the latest rows, by a column of numbers or of dates such as
// 2024-03-31. Rows with one time stay together. The column is no predictor
// unless it is named as one.
//
// Deprecated: name the column as the table's Time, in [table.Sampling], and use [Random].
// The latest rows are then set aside too, and certificates are rigorous.
func ByTime(column string, share float64) Split {
	return Split{sampling.Scheme{Kind: sampling.ByTime, Share: share, Column: column}}
}

// String returns the call that makes the split.
func (s Split) String() string { return s.scheme.String() }
