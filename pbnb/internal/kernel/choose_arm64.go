//go:build !purego

package kernel

// costs is costsGo for each bundle, and a list of one or more whole tiles.
func costs(bundles []bundle, rows []float32, list []uint32) {
	for k := range bundles {
		b := &bundles[k]
		costsNEON(&b.sums[0], &b.start[0], &b.theta[0][0], &rows[0], list, len(b.theta), b.particles)
	}
}

// votes is votesGo for a list of one or more whole tiles.
func votes(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	votesNEON(&t.sums[0][0], &t.closest[0], &rows[len(rows)-1][0], &rows[0][0], &rules[0], list,
		&weights[0], len(rows)-1)
}

//go:noescape
func costsNEON(total *int32, from, block, rows *float32, places []uint32, q, particles int)

//go:noescape
func votesNEON(total *float64, least, from, block, rules *float32, places []uint32, weight *float64, q int)
