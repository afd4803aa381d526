//go:build !purego

package kernel

import (
	"testing"
	"time"
)

// eachInstructionSet runs a test or benchmark on each kernel that the processor has.
func eachInstructionSet[T interface{ Run(string, func(T)) bool }](t T, test func(T)) {
	avx2, avx512 := hasAVX2, hasAVX512
	defer func() { hasAVX2, hasAVX512 = avx2, avx512 }()
	if avx512 {
		t.Run("AVX512", test)
	}
	if hasAVX512 = false; avx2 {
		t.Run("AVX2", test)
	}
	hasAVX2 = false
	t.Run("portable", test)
}

// peakFlops times a loop of nothing but multiply-adds, with the instructions in
// use, and returns the best rate of several tries.
func peakFlops(*testing.B) float64 {
	const rounds = 200_000
	loop, flops := peakAVX2, 2*8*12
	if hasAVX512 {
		loop, flops = peakAVX512, 2*16*12
	} else if !hasAVX2 {
		return 0
	}
	var best float64
	for range 50 {
		start := time.Now()
		loop(rounds, &new(lanes)[0])
		best = max(best, rounds*float64(flops)/time.Since(start).Seconds())
	}
	return best
}
