//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// The choice is a branch and not a function value, through which every argument
// would escape to the heap.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// decayFirst does the start of [Decay], and returns how many weights that took in.
func decayFirst(weights, energies []float64, lowest, step float64) int {
	if !vectorised || len(weights) < 4 {
		return 0
	}
	n := len(weights) &^ 3
	decayAVX2(weights[:n], energies[:n], lowest, step)
	return n
}
