//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx512f=off or cpu.avx2=off turns these off without a rebuild.
var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512 && cpu.X86.HasAVX512F
)

// costs is costsGo for a list of one or more whole tiles. It may skip the lanes
// past the given number of particles.
func costs(sums *[width]int32, start *lanes, theta []lanes, rows []float32, list []uint32, particles int) {
	switch {
	case hasAVX512:
		costsAVX512(&sums[0], &start[0], &theta[0][0], &rows[0], list, len(theta), particles)
	case hasAVX2:
		costsAVX2(&sums[0], &start[0], &theta[0][0], &rows[0], list, len(theta), particles)
	default:
		costsGo(sums, start, theta, rows, list)
	}
}

// votes is votesGo for a list of one or more whole tiles.
func votes(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	switch {
	case hasAVX512:
		votesAVX512(&t.sums[0][0], &t.closest[0], &rows[len(rows)-1][0], &rows[0][0], &rules[0], list, &weights[0], len(rows)-1)
	case hasAVX2:
		votesAVX2(&t.sums[0][0], &t.closest[0], &rows[len(rows)-1][0], &rows[0][0], &rules[0], list, &weights[0], len(rows)-1)
	default:
		votesGo(t, rows, rules, list, weights)
	}
}
