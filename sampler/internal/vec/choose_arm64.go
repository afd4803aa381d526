//go:build !purego

package vec

// Every arm64 processor has NEON.
const vectorised = true

// decayFirst leaves all to decayGo, whose math.FMA is one instruction here.
func decayFirst(_, _ []float64, _, _ float64) int { return 0 }

//go:noescape
func mulAddVector(dst, base, x []Lanes, t []float32)

//go:noescape
func standardiseVector(dst, x []Lanes, centre, scale []float32)

//go:noescape
func mixVector(dst, x, y []Lanes, a, b *Lanes)

//go:noescape
func sumSquaresVector(dst *Lanes, x []Lanes)

//go:noescape
func takeVector(dst, x []Lanes, chosen *Mask)

//go:noescape
func dotsVector(dst []float32, w, x []Lanes, blocks, wStride, stride int)

//go:noescape
func normalsVector(dst []Lanes, s *Streams)
