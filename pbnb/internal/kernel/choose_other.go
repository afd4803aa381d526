//go:build !(amd64 || arm64) || purego

package kernel

func costs(bundles []bundle, rows []float32, list []uint32) {
	for k := range bundles {
		b := &bundles[k]
		costsGo(&b.sums, b.start, b.theta, rows, list)
	}
}

func votes(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	votesGo(t, rows, rules, list, weights)
}
