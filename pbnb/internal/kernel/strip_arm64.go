//go:build !purego

package kernel

// strip32 is stripPortable for tiles of 64 bytes. depth and tiles must be positive.
//
//go:noescape
func strip32(c *float32, a *float32, b *float32, cRows *[6]int, aRows *[6]int, aCols *int, bRows *int, depth int, tiles int)

// strip64 is stripPortable for tiles of 64 bytes. depth and tiles must be positive.
//
//go:noescape
func strip64(c *float64, a *float64, b *float64, cRows *[6]int, aRows *[6]int, aCols *int, bRows *int, depth int, tiles int)
