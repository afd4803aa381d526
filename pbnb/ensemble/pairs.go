package ensemble

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/pbnb/pbnb/pbnb/internal/parallel"
)

// ErrUnscored is wrapped by the error for a voter, or a pair that a bound needs,
// with no out-of-bag row.
var ErrUnscored = errors.New("nothing to score on")

// A bitset has one bit for each row: row r is bit r%64 of word r/64.
type bitset []uint64

// statistics are all that the bounds need from ballots. Losses are in units of
// the largest loss. Matrices are symmetric, and stored row by row.
type statistics struct {
	loss       []float64 // G: each voter's loss on the rows that score it.
	tandem     []float64 // T: the rate at which both err, on the rows that score both.
	exactlyOne []float64 // X: the rate at which exactly one errs there.
	common     []int32   // How many such rows there are.
	n, m       int       // The fewest rows of any voter, and of any pair.
	scarcest   [2]int    // The pair that has only m rows.
}

// pairCounts returns how many rows score both voters, on how many of those
// both err, and on how many exactly one does. It reads 64 rows a step.
func pairCounts(scoredA, wrongA, scoredB, wrongB bitset) (common, both, one int) {
	n := len(scoredA)
	wrongA, scoredB, wrongB = wrongA[:n], scoredB[:n], wrongB[:n]
	for w, a := range scoredA {
		shared := a & scoredB[w]
		common += bits.OnesCount64(shared)
		both += bits.OnesCount64(wrongA[w] & wrongB[w])
		one += bits.OnesCount64((wrongA[w] ^ wrongB[w]) & shared)
	}
	return common, both, one
}

// jointWeight sums the weights of the rows that are in both sets.
func jointWeight(a, b bitset, weights []float64) float64 {
	sum := 0.0
	for w := range a {
		for both := a[w] & b[w]; both != 0; both &= both - 1 {
			sum += weights[64*w+bits.TrailingZeros64(both)]
		}
	}
	return sum
}

// count computes the statistics of labelled ballots on all cores.
func count(ctx context.Context, b *Ballots) (*statistics, error) {
	voters := len(b.voters)
	s := &statistics{
		loss: make([]float64, voters), tandem: make([]float64, voters*voters),
		exactlyOne: make([]float64, voters*voters), common: make([]int32, voters*voters),
		n: b.rows(), m: b.rows(),
	}
	if err := parallel.For(ctx, voters, func(_ context.Context, i int) error {
		s.countPairsOf(i, b)
		return nil
	}); err != nil {
		return nil, err
	}
	for i := range voters {
		s.loss[i] = s.tandem[i*voters+i]
		s.n = min(s.n, int(s.common[i*voters+i]))
		if s.n == 0 {
			return nil, fmt.Errorf("%w: voter %s has no out-of-bag row: "+
				"leave it out, or add rows that no voter was trained on", ErrUnscored, b.voters[i])
		}
		for j := i + 1; j < voters; j++ {
			if rows := int(s.common[i*voters+j]); rows < s.m {
				s.m, s.scarcest = rows, [2]int{i, j}
			}
		}
	}
	s.m = min(s.m, s.n) // A lone voter is paired with itself.
	return s, nil
}

// countPairsOf fills in the pairs of voter i with itself and with later voters.
func (s *statistics) countPairsOf(i int, b *Ballots) {
	voters := len(s.loss)
	for j := i; j < voters; j++ {
		common, both, one := pairCounts(b.scored[i], b.wrong[i], b.scored[j], b.wrong[j])
		if common == 0 {
			continue
		}
		joint := float64(both)
		if b.lossWeights != nil {
			joint = jointWeight(b.wrong[i], b.wrong[j], b.lossWeights)
		}
		for _, at := range [2]int{i*voters + j, j*voters + i} {
			s.common[at] = int32(common)
			s.tandem[at] = joint / float64(common)
			s.exactlyOne[at] = float64(one) / float64(common)
		}
	}
}
