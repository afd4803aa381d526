// Command gemm writes the AVX2 kernels for the matrix products of package kernel.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows rows of two vectors fill twelve of the sixteen registers, which
// leaves two for a row of b and two for elements of a.
const tileRows = 6

// precision holds what differs between the two kernels.
type precision struct {
	name, element string
	size          uint8
	broadcast     func(from, to operand.Op)
	multiplyAdd   func(...operand.Op)
}

func main() {
	build.ConstraintExpr("!purego")
	kernel(precision{"strip32", "float32", 4, func(from, to operand.Op) { build.VBROADCASTSS(from, to) }, build.VFMADD231PS})
	kernel(precision{"strip64", "float64", 8, func(from, to operand.Op) { build.VBROADCASTSD(from, to) }, build.VFMADD231PD})
	build.Generate()
}

func kernel(p precision) {
	build.TEXT(p.name, build.NOSPLIT,
		"func(c, a, b *"+p.element+", cRows, aRows *[6]int, aCols, bRows *int, depth, tiles int)")
	build.Pragma("noescape")
	build.Doc(p.name + " is stripPortable for tiles of 64 bytes. depth and tiles must be positive.")
	param := func(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }
	entry := func(table reg.Register, i int) operand.Mem { return operand.Mem{Base: table, Disp: 8 * i} }

	var aRow [tileRows]reg.Register
	a, aRows := param("a"), param("aRows")
	for i := range aRow {
		aRow[i] = build.GP64()
		build.MOVQ(entry(aRows, i), aRow[i])
		build.LEAQ(operand.Mem{Base: a, Index: aRow[i], Scale: p.size}, aRow[i])
	}
	b, aCols, bRows := param("b"), param("aCols"), param("bRows")
	c, tilesLeft := build.AllocLocal(8), build.AllocLocal(8)
	build.MOVQ(param("c"), c)
	build.MOVQ(param("tiles"), tilesLeft)

	var sum [tileRows][2]reg.VecVirtual
	for i := range sum {
		sum[i] = [2]reg.VecVirtual{build.YMM(), build.YMM()}
	}
	eachOfTile := func(move func(operand.Mem, reg.VecVirtual)) {
		cRows, base, offset := param("cRows"), build.GP64(), build.GP64()
		build.MOVQ(c, base)
		for i := range sum {
			build.MOVQ(entry(cRows, i), offset)
			for half, v := range sum[i] {
				move(operand.Mem{Base: base, Index: offset, Scale: p.size, Disp: 32 * half}, v)
			}
		}
	}

	build.Label("tile")
	eachOfTile(func(m operand.Mem, v reg.VecVirtual) { build.VMOVUPS(m, v) })
	k, offset := build.GP64(), build.GP64()
	build.XORQ(k, k)

	build.Label("term")
	left, right := build.YMM(), build.YMM()
	build.MOVQ(operand.Mem{Base: bRows, Index: k, Scale: 8}, offset)
	bRow := operand.Mem{Base: b, Index: offset, Scale: p.size}
	build.VMOVUPS(bRow, left)
	build.VMOVUPS(bRow.Offset(32), right)
	build.Comment("Scattered rows of b are more streams than the processor will follow by itself.")
	build.PREFETCHT0(bRow.Offset(192))
	build.MOVQ(operand.Mem{Base: aCols, Index: k, Scale: 8}, offset)
	for i := range sum {
		element := build.YMM()
		p.broadcast(operand.Mem{Base: aRow[i], Index: offset, Scale: p.size}, element)
		p.multiplyAdd(left, element, sum[i][0])
		p.multiplyAdd(right, element, sum[i][1])
	}
	build.INCQ(k)
	depth, err := build.Param("depth").Resolve()
	if err != nil {
		panic(err)
	}
	build.CMPQ(k, depth.Addr)
	build.JL(operand.LabelRef("term"))

	eachOfTile(func(m operand.Mem, v reg.VecVirtual) { build.VMOVUPS(v, m) })
	build.ADDQ(operand.Imm(64), b)
	build.ADDQ(operand.Imm(64), c)
	build.DECQ(tilesLeft)
	build.JNZ(operand.LabelRef("tile"))
	build.VZEROUPPER()
	build.RET()
}
