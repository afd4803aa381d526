//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// The choice is a branch and not a function value, through which every argument
// would escape to the heap.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA
