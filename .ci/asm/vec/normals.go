package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var constants = map[uint64]operand.Mem{}

// constant returns a vector in memory that repeats the given bits.
func constant(bits uint64) operand.Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.GLOBL(fmt.Sprintf("x%016x", bits), build.RODATA|build.NOPTR)
		for i := range 4 {
			build.DATA(8*i, operand.U64(bits))
		}
	}
	return constants[bits]
}

func word(bits uint32) operand.Mem { return constant(uint64(bits)<<32 | uint64(bits)) }

func number(x float32) operand.Mem { return word(math.Float32bits(x)) }

// normals makes three passes, since one long chain of dependent instructions
// would keep the processor from overlapping neighbouring vectors.
func normals() {
	function("normals", "func(dst [][32]float32, s *[4][32]uint32)")
	streams := pointer("s")
	for v := 0; v < vectors; v += 2 {
		var state [2][4]reg.VecVirtual
		eachWord := func(do func(x *reg.VecVirtual, m operand.Mem)) {
			for k := range 8 {
				do(&state[k/4][k%4], at(streams, k%4*vectors+v+k/4))
			}
		}
		eachWord(func(x *reg.VecVirtual, m operand.Mem) { *x = load(m) })
		dst := slice("dst")
		repeat(fmt.Sprint("words", v), length("dst"), 1, func() {
			for k, s := range state {
				build.VMOVUPS(next(s), at(dst, v+k))
			}
			advance(laneBytes, dst)
		})
		eachWord(func(x *reg.VecVirtual, m operand.Mem) { build.VMOVUPS(*x, m) })
	}
	for pass, emit := range []func(first, second operand.Mem){radius, rotate} {
		dst := slice("dst")
		repeat(fmt.Sprint("pass", pass), length("dst"), 2, func() {
			for v := range vectors {
				emit(at(dst, v), at(dst, vectors+v))
			}
			advance(2*laneBytes, dst)
		})
	}
	finish()
}

// next advances eight xoshiro128++ generators and returns their output.
func next(s [4]reg.VecVirtual) reg.VecVirtual {
	out, shifted := build.YMM(), build.YMM()
	build.VPADDD(s[0], s[3], out)
	rotateLeft(out, 7)
	build.VPADDD(s[0], out, out)
	build.VPSLLD(operand.U8(9), s[1], shifted)
	build.VPXOR(s[0], s[2], s[2])
	build.VPXOR(s[1], s[3], s[3])
	build.VPXOR(s[2], s[1], s[1])
	build.VPXOR(s[3], s[0], s[0])
	build.VPXOR(shifted, s[2], s[2])
	rotateLeft(s[3], 11)
	return out
}

func rotateLeft(x reg.VecVirtual, by uint8) {
	high := build.YMM()
	build.VPSRLD(operand.U8(32-by), x, high)
	build.VPSLLD(operand.U8(by), x, x)
	build.VPOR(high, x, x)
}

// polynomial evaluates coefficients, given from the highest power down, at x.
func polynomial(x reg.VecVirtual, coefficients ...float32) reg.VecVirtual {
	sum := load(number(coefficients[0]))
	for _, c := range coefficients[1:] {
		build.VFMADD213PS(number(c), x, sum)
	}
	return sum
}

// radius replaces the first random word with √(−2 ln u).
func radius(first, _ operand.Mem) {
	const sqrtHalf = 0x3f3504f3
	u, e, t := load(first), build.YMM(), build.YMM()
	build.VPSRLD(operand.U8(1), u, u)
	build.VPOR(word(1), u, u)
	build.VCVTDQ2PS(u, u)
	build.VPSUBD(word(sqrtHalf), u, u)
	build.VPSRLD(operand.U8(23), u, e)
	build.VPSUBD(word(31), e, e)
	build.VCVTDQ2PS(e, e)
	build.VPAND(word(0x7fffff), u, u)
	build.VPADDD(word(sqrtHalf), u, u)
	build.VSUBPS(number(1), u, t)
	build.VADDPS(number(1), u, u)
	build.VDIVPS(u, t, t)
	build.VMULPS(t, t, u)
	square := polynomial(u, -4./7, -4./5, -4./3, -4)
	build.VMULPS(t, square, square)
	build.VFMADD231PS(number(-2*math.Ln2), e, square)
	build.VSQRTPS(square, square)
	build.VMOVUPS(square, first)
}

// rotate replaces the radius and the second random word with two normal draws.
func rotate(first, second operand.Mem) {
	r, a, aa := load(second), build.YMM(), build.YMM()
	build.VPSRAD(operand.U8(1), r, a)
	build.VCVTDQ2PS(a, a)
	build.VMULPS(number(math.Pi/(1<<31)), a, a)
	build.VMULPS(a, a, aa)
	sin := polynomial(aa, -1./39916800, 1./362880, -1./5040, 1./120, -1./6, 1)
	build.VMULPS(a, sin, sin)
	cos := polynomial(aa, 1./479001600, -1./3628800, 1./40320, -1./720, 1./24, -1./2, 1)
	build.VPSLLD(operand.U8(31), r, r)
	build.VPXOR(first, r, r)
	build.VMULPS(r, cos, cos)
	build.VMULPS(r, sin, sin)
	build.VMOVUPS(cos, first)
	build.VMOVUPS(sin, second)
}
