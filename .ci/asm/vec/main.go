// Command vec writes the AVX2 assembly of sampler/internal/vec. Run it through
// go generate in that package, whose portable.go specifies each function.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	laneBytes = 128 // One coordinate of a block: 32 float32s.
	vectors   = 4   // AVX2 vectors in one coordinate.
)

func main() {
	build.ConstraintExpr("!purego")
	normals()
	mulAdd()
	standardise()
	mix()
	sumSquares()
	take()
	dots()
	decay()
	build.Generate()
}

func function(name, signature string) {
	build.TEXT(name+"Vector", build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func pointer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func slice(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

func length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// at addresses the v-th vector after base.
func at(base reg.Register, v int) operand.Mem { return operand.Mem{Base: base, Disp: 32 * v} }

func load(m operand.Mem) reg.VecVirtual {
	x := build.YMM()
	build.VMOVUPS(m, x)
	return x
}

func broadcast(m operand.Mem) reg.VecVirtual {
	x := build.YMM()
	build.VBROADCASTSS(m, x)
	return x
}

func loadLanes(base reg.Register) (x [vectors]reg.VecVirtual) {
	for v := range x {
		x[v] = load(at(base, v))
	}
	return x
}

func zeroLanes() (x [vectors]reg.VecVirtual) {
	for v := range x {
		x[v] = build.YMM()
		build.VXORPS(x[v], x[v], x[v])
	}
	return x
}

func storeLanes(x [vectors]reg.VecVirtual, base reg.Register, first int) {
	for v := range x {
		build.VMOVUPS(x[v], at(base, first+v))
	}
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.U32(bytes), p)
	}
}

// repeat emits a loop that takes step from count until nothing is left. It runs
// at least once.
func repeat(name string, count reg.Register, step uint8, body func()) {
	build.Label(name)
	body()
	build.SUBQ(operand.U8(step), count)
	build.JG(operand.LabelRef(name))
}

func mulAdd() {
	function("mulAdd", "func(dst, base, x [][32]float32, t []float32)")
	dst, base, t, columns := slice("dst"), slice("base"), slice("t"), build.GP64()
	build.XORQ(columns, columns)
	repeat("rows", length("dst"), 2, func() {
		upper := loadLanes(base)
		advance(laneBytes, base)
		lower := loadLanes(base)
		advance(laneBytes, base)
		x, left := slice("x"), build.GP64()
		advance(2, columns)
		build.MOVQ(columns, left)
		repeat("columns", left, 1, func() {
			a, b := broadcast(operand.Mem{Base: t}), broadcast(operand.Mem{Base: t, Disp: 4})
			for v, xv := range loadLanes(x) {
				build.VFMADD231PS(a, xv, upper[v])
				build.VFMADD231PS(b, xv, lower[v])
			}
			advance(8, t)
			advance(laneBytes, x)
		})
		storeLanes(upper, dst, 0)
		storeLanes(lower, dst, vectors)
		advance(2*laneBytes, dst)
	})
	finish()
}

func standardise() {
	function("standardise", "func(dst, x [][32]float32, centre, scale []float32)")
	dst, x, centre, scale := slice("dst"), slice("x"), slice("centre"), slice("scale")
	repeat("coordinates", length("dst"), 1, func() {
		c, s, values := broadcast(at(centre, 0)), broadcast(at(scale, 0)), loadLanes(x)
		for _, value := range values {
			build.VSUBPS(c, value, value)
			build.VMULPS(s, value, value)
		}
		storeLanes(values, dst, 0)
		advance(laneBytes, dst, x)
		advance(4, centre, scale)
	})
	finish()
}

func mix() {
	function("mix", "func(dst, x, y [][32]float32, a, b *[32]float32)")
	dst, x, y, a, b := slice("dst"), slice("x"), slice("y"), loadLanes(pointer("a")), loadLanes(pointer("b"))
	repeat("coordinates", length("dst"), 1, func() {
		for v := range vectors {
			sum := build.YMM()
			build.VMULPS(at(x, v), a[v], sum)
			build.VFMADD231PS(at(y, v), b[v], sum)
			build.VMOVUPS(sum, at(dst, v))
		}
		advance(laneBytes, dst, x, y)
	})
	finish()
}

func sumSquares() {
	function("sumSquares", "func(dst *[32]float32, x [][32]float32)")
	x, sums := slice("x"), zeroLanes()
	repeat("coordinates", length("x"), 1, func() {
		for v, value := range loadLanes(x) {
			build.VFMADD231PS(value, value, sums[v])
		}
		advance(laneBytes, x)
	})
	storeLanes(sums, pointer("dst"), 0)
	finish()
}

func take() {
	function("take", "func(dst, x [][32]float32, chosen *[32]int32)")
	dst, x, chosen := slice("dst"), slice("x"), loadLanes(pointer("chosen"))
	repeat("coordinates", length("dst"), 1, func() {
		values := loadLanes(dst)
		for v, value := range values {
			build.VBLENDVPS(chosen[v], at(x, v), value, value)
		}
		storeLanes(values, dst, 0)
		advance(laneBytes, dst, x)
	})
	finish()
}

func dots() {
	function("dots", "func(dst []float32, w, x [][32]float32, blocks, wStride, stride int)")
	dst, first, stride := slice("dst"), slice("x"), pointer("stride")
	wStride := pointer("wStride")
	build.SHLQ(operand.U8(7), stride)
	build.SHLQ(operand.U8(7), wStride)
	repeat("coordinates", length("dst"), 1, func() {
		w, x, sums := slice("w"), build.GP64(), zeroLanes()
		build.MOVQ(first, x)
		repeat("blocks", pointer("blocks"), 1, func() {
			for v, weight := range loadLanes(w) {
				build.VFMADD231PS(at(x, v), weight, sums[v])
			}
			build.ADDQ(wStride, w)
			build.ADDQ(stride, x)
		})
		// Fold the 32 sums in half, five times.
		build.VADDPS(sums[2], sums[0], sums[0])
		build.VADDPS(sums[3], sums[1], sums[1])
		build.VADDPS(sums[1], sums[0], sums[0])
		sum, upper := sums[0].AsX(), build.XMM()
		build.VEXTRACTF128(operand.U8(1), sums[0], upper)
		build.VADDPS(upper, sum, sum)
		build.VMOVHLPS(sum, sum, upper)
		build.VADDPS(upper, sum, sum)
		build.VMOVSHDUP(sum, upper)
		build.VADDSS(upper, sum, sum)
		build.VMOVSS(sum, at(dst, 0))
		advance(4, dst)
		advance(laneBytes, first)
	})
	finish()
}
