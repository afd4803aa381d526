package rule

import (
	"errors"
	"fmt"
)

// This file holds the few shapes that a fitted rule can take. A form is plain data, which
// is what a saved rule stores, and it votes on encoded rows.
//
// A saved rule must decide alike on every CPU, so voting is defined in float64,
// in a fixed order, and with each product rounded before it is added.

// Batch is a batch of encoded rows.
type Batch struct {
	X      []float64 // The rows' variables, one row after another.
	Width  int       // Variables in each row.
	Cutoff []float64 // Each row's c(x), strictly between 0 and 1.
}

// Len returns the number of rows.
func (r Batch) Len() int { return len(r.Cutoff) }

// Row returns the variables of row i.
func (r Batch) Row(i int) []float64 { return r.X[i*r.Width : (i+1)*r.Width] }

// BatchVoter is a form made ready to vote. It is safe for concurrent use.
type BatchVoter interface {
	// Shares sets dst[i] to the weight of the voters that take the first action
	// on row i. The majority takes it when that weight exceeds one half.
	Shares(dst []float64, rows Batch)
}

// shape is what each form provides.
type shape interface {
	// check verifies a form that came from a file, for rows of that width.
	check(width int) error
	voter() BatchVoter
}

// Form holds exactly one of the shapes.
type Form struct {
	Cloud    *Cloud    `json:"cloud,omitempty"`
	Constant *Constant `json:"constant,omitempty"`
	Gaussian *Gaussian `json:"gaussian,omitempty"`
	TreeVote *TreeVote `json:"tree_vote,omitempty"`
	Effects  Effects   `json:"effects,omitempty"`
}

func (f Form) shapes() []shape {
	var set []shape
	if f.Cloud != nil {
		set = append(set, f.Cloud)
	}
	if f.Constant != nil {
		set = append(set, f.Constant)
	}
	if f.Gaussian != nil {
		set = append(set, f.Gaussian)
	}
	if f.TreeVote != nil {
		set = append(set, f.TreeVote)
	}
	if len(f.Effects) > 0 {
		set = append(set, f.Effects)
	}
	return set
}

// Check verifies that the form can vote on rows of that width.
func (f Form) Check(width int) error {
	set := f.shapes()
	if len(set) != 1 {
		return errors.New("the rule's form is not one that this pbnb knows: upgrade pbnb")
	}
	return set[0].check(width)
}

// Voter prepares a form that has passed [Form.Check].
func (f Form) Voter() BatchVoter { return f.shapes()[0].voter() }

// Constant takes one action on every row.
type Constant struct {
	First bool `json:"first"`
}

func (c *Constant) check(int) error   { return nil }
func (c *Constant) voter() BatchVoter { return c }

// Shares implements [BatchVoter].
func (c *Constant) Shares(dst []float64, _ Batch) {
	for i := range dst {
		dst[i] = 0
		if c.First {
			dst[i] = 1
		}
	}
}

// checkWeights verifies weights that must be a probability distribution.
func checkWeights(what string, lists ...[]float64) error {
	sum := 0.0
	for _, weights := range lists {
		for _, w := range weights {
			if !(w >= 0) {
				return fmt.Errorf("one of the %s has a weight of %g", what, w)
			}
			sum += w
		}
	}
	if !(sum > 1-1e-6 && sum < 1+1e-6) {
		return fmt.Errorf("the weights of the %s sum to %g, not 1", what, sum)
	}
	return nil
}
