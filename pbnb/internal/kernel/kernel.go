// Package kernel evaluates many linear rules sign(φ·θ − offset) on many rows.
// [Risk] totals the cost of each rule over the rows, for the sampler, and
// [Voter] totals the weight of the rules for each row.
//
// Both are a matrix product that is never stored. One side lies across the
// vector lanes, 32 to a block. The other side's items are taken six at a time,
// and each of their coordinates is broadcast to all lanes. A comparison
// yields a mask, which picks the cost or the weight, so nothing branches.
//
// The loops of portable.go specify the assembly, which uses AVX2 with FMA,
// AVX-512 or NEON, as the processor allows. The purego build tag turns it off.
// Risks and votes have the same bits whichever runs.
package kernel

//go:generate go run -C ../../../.ci/asm ./kernel -pkg kernel -out ../../pbnb/internal/kernel/kernel_amd64.s -stubs ../../pbnb/internal/kernel/kernel_amd64.go

import "github.com/pbnb/pbnb/sampler"

const (
	width    = sampler.BlockSize
	tileSize = 6
)

// lanes holds one coordinate of a block.
type lanes = [width]float32

// place returns where item i starts among blocks of the given number of
// coordinates. Its coordinates follow at steps of width.
func place(i, coordinates int) uint32 {
	return uint32(i/width*coordinates*width + i%width)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// A bundle is the state of the risk on a block of particles.
type bundle struct {
	sums      [width]int32
	start     *lanes // The intercepts, or zeros.
	theta     []lanes
	particles int // The lanes past these mean nothing, and may be skipped.
}

// A tally is the state of the vote on a block of rows.
type tally struct {
	sums    [2][width / 2]float64 // The weight acting on the even rows, and on the odd.
	closest lanes                 // Each row's smallest absolute margin.
}

func (t *tally) sum(row int) *float64 { return &t.sums[row%2][row/2] }
