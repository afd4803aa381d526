package rule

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
		terms += len(class.Basis)
		if terms > maxCloudTerms {
			return fmt.Errorf("the classes have more than the limit of %d terms in all", maxCloudTerms)
		}
	}
	var rungWeights []float64
	for _, r := range c.Rungs {
		rungWeights = append(rungWeights, r.Weight)
		var weights [][]float64
		for _, b := range r.Blocks {
			if b.Class < 0 || b.Class >= len(c.Classes) || len(b.Weights) == 0 ||
				len(b.Theta) != len(b.Weights)*len(c.Classes[b.Class].Basis) {
				return fmt.Errorf("the particles of class %d do not fit it", b.Class)
			}
			blockTerms += len(c.Classes[b.Class].Basis)
			if blockTerms > maxBlockTerms {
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

func (c *Cloud) voter() BatchVoter { return NewCloudVoter(c) }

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

// Shares implements [BatchVoter].
func (v *CloudVoter) Shares(dst []float64, rows Batch) { v.ByRung(dst, rows, func(int, []float64) {}) }

// ByRung is Shares, and also shows visit each rung's own shares on the way.
func (v *CloudVoter) ByRung(dst []float64, rows Batch, visit func(rung int, shares []float64)) {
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
			if len(dst) > fewRows {
				v.blocks[t][j].Shares(part, phi[k], offset[k])
			} else {
				b.count(part, phi[k], offset[k])
			}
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

// fewRows is the most rows that are not worth the vector kernel, which works on a
// whole block of rows at a time.
const fewRows = 2

// count sets dst[i] to the weight of the block's rules for which [kernel.Acts] holds on
// row i. It does the same sums, for four rules side by side.
func (b Block) count(dst, features, offsets []float64) {
	q := len(b.Theta) / len(b.Weights)
	for i, offset := range offsets {
		phi, last := features[i*q:][:q], len(b.Weights)-1
		rule := func(p int) []float64 { return b.Theta[min(p, last)*q:][:len(phi)] }
		dst[i] = 0
		for p := 0; p <= last; p += 4 {
			r0, r1, r2, r3 := rule(p), rule(p+1), rule(p+2), rule(p+3)
			var s0, s1, s2, s3 float64
			for j, x := range phi {
				s0, s1, s2, s3 = s0+float64(x*r0[j]), s1+float64(x*r1[j]), s2+float64(x*r2[j]), s3+float64(x*r3[j])
			}
			for k, score := range [4]float64{s0, s1, s2, s3} {
				if p+k <= last && score > offset {
					dst[i] += b.Weights[p+k]
				}
			}
		}
	}
}
