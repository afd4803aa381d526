package form

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/kernel"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Cloud is a weighted vote of linear rules: a mixture over rungs of the ladder,
// each a mixture of particles from several classes.
type Cloud struct {
	Classes []Class `json:"classes"`
	Rungs   []Rung  `json:"rungs"`
}

// Rung is the posterior at one temperature. The weights of all its blocks
// together sum to 1.
type Rung struct {
	Weight float64 `json:"weight"` // The rung's part in the vote.
	Blocks []Block `json:"blocks"`
}

// Block holds the particles of one class.
type Block struct {
	Class   int          `json:"class"`
	Theta   store.Floats `json:"theta"` // One particle after another.
	Weights store.Floats `json:"weights"`
}

// Single returns the cloud of one linear rule.
func Single(c Class, theta []float64) *Cloud {
	block := Block{Theta: theta, Weights: []float64{1}}
	return &Cloud{Classes: []Class{c}, Rungs: []Rung{{Weight: 1, Blocks: []Block{block}}}}
}

// Voting returns the cloud without the rungs that have no part in the vote.
func (c *Cloud) Voting() *Cloud {
	voting := &Cloud{Classes: c.Classes}
	for _, r := range c.Rungs {
		if r.Weight > 0 {
			voting.Rungs = append(voting.Rungs, r)
		}
	}
	return voting
}

// Only returns the cloud in which one rung votes alone.
func (c *Cloud) Only(rung int) *Cloud {
	return &Cloud{Classes: c.Classes, Rungs: []Rung{{Weight: 1, Blocks: c.Rungs[rung].Blocks}}}
}

// A vote holds every class's features for a batch of rows, and pads each block
// to whole tiles, so a small file could otherwise ask for any amount of memory.
const (
	maxCloudTerms = 200_000    // Over all classes.
	maxBlockTerms = 10_000_000 // Over all blocks of all rungs.
)

func (c *Cloud) check(width int) error {
	var terms, blockTerms int
	for _, class := range c.Classes {
		if err := class.check(width); err != nil {
			return err
		}
		if terms += len(class.Basis); terms > maxCloudTerms {
			return fmt.Errorf("the classes have more than the limit of %d terms in all", maxCloudTerms)
		}
	}
	var rungWeights []float64
	for _, r := range c.Rungs {
		rungWeights = append(rungWeights, r.Weight)
		var weights [][]float64
		for _, b := range r.Blocks {
			if b.Class < 0 || b.Class >= len(c.Classes) || len(b.Weights) == 0 || len(b.Theta) != len(b.Weights)*len(c.Classes[b.Class].Basis) {
				return fmt.Errorf("the particles of class %d do not fit it", b.Class)
			}
			if blockTerms += len(c.Classes[b.Class].Basis); blockTerms > maxBlockTerms {
				return fmt.Errorf("the voting rungs have more than the limit of %d terms in all", maxBlockTerms)
			}
			weights = append(weights, b.Weights)
		}
		if err := checkWeights("particles", weights...); err != nil {
			return err
		}
	}
	return checkWeights("rungs", rungWeights)
}

// CloudVoter is a [Cloud] made ready to vote.
type CloudVoter struct {
	cloud  *Cloud
	blocks [][]*kernel.Voter // By rung, then by block.
}

func (c *Cloud) voter() Voter { return NewCloudVoter(c) }

// NewCloudVoter prepares a cloud.
func NewCloudVoter(c *Cloud) *CloudVoter {
	v := &CloudVoter{cloud: c, blocks: make([][]*kernel.Voter, len(c.Rungs))}
	for t, r := range c.Rungs {
		for _, b := range r.Blocks {
			v.blocks[t] = append(v.blocks[t], kernel.NewVoter(len(c.Classes[b.Class].Basis), b.Theta, b.Weights))
		}
	}
	return v
}

// Shares implements [Voter].
func (v *CloudVoter) Shares(dst []float64, rows Rows) { v.ByRung(dst, rows, func(int, []float64) {}) }

// ByRung is Shares, and also shows visit each rung's own shares on the way.
func (v *CloudVoter) ByRung(dst []float64, rows Rows, visit func(rung int, shares []float64)) {
	phi, offset := make([][]float64, len(v.cloud.Classes)), make([][]float64, len(v.cloud.Classes))
	shares, part := make([]float64, len(dst)), make([]float64, len(dst))
	clear(dst)
	for t, r := range v.cloud.Rungs {
		clear(shares)
		for j, b := range r.Blocks {
			k := b.Class
			if phi[k] == nil {
				phi[k], offset[k] = v.cloud.Classes[k].Features(rows)
			}
			v.blocks[t][j].Shares(part, phi[k], offset[k])
			for i, s := range part {
				shares[i] = min(shares[i]+s, 1) // The weights sum to 1 only up to rounding.
			}
		}
		visit(t, shares)
		for i, s := range shares {
			dst[i] = min(dst[i]+float64(r.Weight*s), 1)
		}
	}
}
