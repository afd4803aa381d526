//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx512f=off or cpu.avx2=off turns these off without a rebuild.
var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512 && cpu.X86.HasAVX512F
)

// costs is costsGo for each bundle, and a list of one or more whole tiles.
func costs(bundles []bundle, rows []float32, list []uint32) {
	for k := 0; k < len(bundles); k++ {
		b := &bundles[k]
		switch {
		case hasAVX512 && k+1 < len(bundles):
			k++
			c := &bundles[k]
			costsOfTwoAVX512(&b.sums[0], &b.start[0], &b.theta[0][0], &c.sums[0], &c.start[0], &c.theta[0][0], &rows[0],
				list, len(b.theta), width+c.particles)
		case hasAVX512:
			costsAVX512(&b.sums[0], &b.start[0], &b.theta[0][0], &rows[0], list, len(b.theta), b.particles)
		case hasAVX2:
			costsAVX2(&b.sums[0], &b.start[0], &b.theta[0][0], &rows[0], list, len(b.theta), b.particles)
		default:
			costsGo(&b.sums, b.start, b.theta, rows, list)
		}
	}
}

// votes is votesGo for a list of one or more whole tiles.
func votes(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	switch {
	case hasAVX512:
		votesAVX512(&t.sums[0][0], &t.closest[0], &rows[len(rows)-1][0], &rows[0][0], &rules[0], list,
			&weights[0], len(rows)-1)
	case hasAVX2:
		votesAVX2(&t.sums[0][0], &t.closest[0], &rows[len(rows)-1][0], &rows[0][0], &rules[0], list,
			&weights[0], len(rows)-1)
	default:
		votesGo(t, rows, rules, list, weights)
	}
}
