//go:build !amd64 || purego

package kernel

import "testing"

// eachInstructionSet runs the one kernel that was built: NEON, or the portable.
func eachInstructionSet[T interface{ Run(string, func(T)) bool }](t T, test func(T)) {
	t.Run("built", test)
}

// peakFlops is known only on amd64.
func peakFlops(*testing.B) float64 { return 0 }
