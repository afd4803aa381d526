package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func double(x float64) operand.Mem { return constant(math.Float64bits(x)) }

func doubleParam(name string) reg.VecVirtual {
	x := build.YMM()
	build.VBROADCASTSD(build.Load(build.Param(name), build.XMM()), x)
	return x
}

func decay() {
	const ln2High, rounder = 0x1.62e42fep-1, 0x1.8p52
	build.TEXT("decayAVX2", build.NOSPLIT, "func(weights, energies []float64, lowest, step float64)")
	build.Pragma("noescape")
	weights, energies, lowest, step := slice("weights"), slice("energies"), doubleParam("lowest"), doubleParam("step")
	repeat("fours", length("weights"), 4, func() {
		x, kept, k := build.YMM(), build.YMM(), build.YMM()
		build.VSUBPD(at(energies, 0), lowest, x)
		build.VMULPD(step, x, x)
		const greaterThan = operand.U8(0x1e) // False for NaN.
		build.VCMPPD(greaterThan, double(-708), x, kept)
		build.VMINPD(double(0), x, x)
		shifted := load(double(rounder))
		build.VFMADD231PD(double(math.Log2E), x, shifted)
		build.VSUBPD(double(rounder), shifted, k)
		build.VFMADD231PD(double(-ln2High), k, x)
		build.VFMADD231PD(double(ln2High-math.Ln2), k, x)
		factorial := 6227020800.0
		sum := load(double(1 / factorial))
		for n := 13.0; n >= 1; n-- {
			factorial /= n
			build.VFMADD213PD(double(1/factorial), x, sum)
		}
		build.VPSLLQ(operand.U8(52), shifted, shifted)
		build.VPADDQ(shifted, sum, sum)
		build.VANDPD(kept, sum, sum)
		build.VMULPD(at(weights, 0), sum, sum)
		build.VMOVUPD(sum, at(weights, 0))
		advance(32, weights, energies)
	})
	finish()
}
