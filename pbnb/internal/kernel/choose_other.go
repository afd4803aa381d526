//go:build !(amd64 || arm64) || purego

package kernel

func costs(sums *[width]int32, start *lanes, theta []lanes, rows []float32, list []uint32, _ int) {
	costsGo(sums, start, theta, rows, list)
}

func votes(t *tally, rows []lanes, rules []float32, list []uint32, weights []float64) {
	votesGo(t, rows, rules, list, weights)
}
