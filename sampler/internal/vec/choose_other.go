//go:build !(amd64 || arm64) || purego

package vec

const vectorised = false

func decayFirst(_, _ []float64, _, _ float64) int { return 0 }

// These stand in for the assembly, and are never called.

func normalsVector([]Lanes, *Streams)                   {}
func mulAddVector(_, _, _ []Lanes, _ []float32)         {}
func standardiseVector(_, _ []Lanes, _, _ []float32)    {}
func mixVector(_, _, _ []Lanes, _, _ *Lanes)            {}
func sumSquaresVector(*Lanes, []Lanes)                  {}
func takeVector(_, _ []Lanes, _ *Mask)                  {}
func dotsVector(_ []float32, _, _ []Lanes, _, _, _ int) {}
