//go:build !amd64 || purego

package vec

const hasAVX2 = false

// These stand in for the assembly, and are never called.

func normalsAVX2([]Lanes, *Streams)                {}
func mulAddAVX2(_, _, _ []Lanes, _ []float32)      {}
func standardiseAVX2(_, _ []Lanes, _, _ []float32) {}
func mixAVX2(_, _, _ []Lanes, _, _ *Lanes)         {}
func sumSquaresAVX2(*Lanes, []Lanes)               {}
func takeAVX2(_, _ []Lanes, _ *Mask)               {}
func dotsAVX2(_ []float32, _, _ []Lanes, _ int)    {}
