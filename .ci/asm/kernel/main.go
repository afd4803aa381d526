// Command kernel writes the assembly of pbnb/internal/kernel. Run it through
// go generate in that package, whose portable.go specifies each function.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileSize  = 6   // Items broadcast at once. Times two vectors, twelve sums hide the latency of FMA.
	laneBytes = 128 // One coordinate of a block: 32 float32s.
)

// An isa is an instruction set. Both run the same operations in the same order,
// so they give the same bits.
type isa struct {
	name   string
	bytes  int // Of a vector.
	vector func() reg.VecVirtual
	and    func(...operand.Op)
}

func main() {
	build.ConstraintExpr("!purego")
	for _, set := range []isa{
		{"AVX2", 32, build.YMM, func(o ...operand.Op) { build.VPAND(o[0], o[1], o[2]) }},
		{"AVX512", 64, build.ZMM, build.VPANDD},
	} {
		set.costs("costs", oneBlock)
		if set.bytes == 64 {
			// Ice Lake cannot load eight vectors in the time of twelve multiply-adds. With
			// 32 registers there is room for a second block, which makes it ten for twenty-four.
			set.costs("costsOfTwo", []string{"", "2"})
		}
		set.votes()
		set.peak()
	}
	build.Generate()
}

// A tile holds the margins of six items against two vectors of lanes from each block.
type tile struct {
	item   [tileSize]reg.Register // Where each item's first coordinate is.
	margin [tileSize][]reg.VecVirtual
}

// A block is known by the suffix of its parameters' names.
var oneBlock = []string{""}

// load returns a register for the given parameter of each block.
func load(parameter string, blocks []string) (bases []reg.Register) {
	for _, suffix := range blocks {
		bases = append(bases, build.Load(build.Param(parameter+suffix), build.GP64()))
	}
	return bases
}

// vectors returns the places of two vectors, from lane on, past each base.
func (set isa) vectors(bases []reg.Register, lane int) (places []operand.Mem) {
	for _, base := range bases {
		places = append(places, operand.Mem{Base: base, Disp: lane}, operand.Mem{Base: base, Disp: lane + set.bytes})
	}
	return places
}

// read returns a register with the vector at each place.
func (set isa) read(places []operand.Mem) (values []reg.VecVirtual) {
	for v, at := range places {
		values = append(values, set.vector())
		build.VMOVUPS(at, values[v])
	}
	return values
}

// eachTile emits the loops over the lanes and the list of items, computing
// margin = start + Σ_j item[j]·lanes[j], and leaves the rest to finish.
func (set isa) eachTile(blocks []string, finish func(t tile, lane int), begin func(lane int)) {
	end := build.Load(build.Param("q"), build.GP64())
	build.SHLQ(operand.U8(7), end)
	lanes := load("lanes", blocks)
	for _, base := range lanes {
		build.ADDQ(end, base) // Coordinates are counted from −q up to 0, which saves a comparison.
	}
	items := build.Load(build.Param("items"), build.GP64())
	build.ADDQ(end, items)
	build.NEGQ(end)

	for lane := 0; lane < laneBytes; lane += 2 * set.bytes {
		tiles, coordinates := label("tiles", lane), label("coordinates", lane)
		list := build.Load(build.Param("list").Base(), build.GP64())
		left := build.Load(build.Param("list").Len(), build.GP64())
		begin(lane)
		build.Label(tiles)
		var t tile
		t.margin[0] = set.read(set.vectors(load("start", blocks), lane))
		for r := range t.item {
			t.item[r] = build.GP64()
			build.MOVLQZX(operand.Mem{Base: list, Disp: 4 * r}, t.item[r])
			build.LEAQ(operand.Mem{Base: items, Index: t.item[r], Scale: 4}, t.item[r])
		}
		for r := 1; r < tileSize; r++ {
			for v, start := range t.margin[0] {
				t.margin[r] = append(t.margin[r], set.vector())
				build.VMOVAPS(start, t.margin[r][v])
			}
		}
		j := build.GP64()
		build.MOVQ(end, j)
		build.Label(coordinates)
		places := set.vectors(lanes, lane)
		for v := range places {
			places[v] = places[v].Idx(j, 1)
		}
		x := set.read(places)
		for r, item := range t.item {
			coefficient := set.vector()
			build.VBROADCASTSS(operand.Mem{Base: item, Index: j, Scale: 1}, coefficient)
			for v := range x {
				build.VFMADD231PS(coefficient, x[v], t.margin[r][v])
			}
		}
		build.SUBQ(operand.I8(-laneBytes), j)
		build.JNZ(operand.LabelRef(coordinates))
		finish(t, lane)
		build.ADDQ(operand.U8(4*tileSize), list)
		build.SUBQ(operand.U8(tileSize), left)
		build.JG(operand.LabelRef(tiles))
	}
	build.Label("done")
	build.VZEROUPPER()
	build.RET()
}

func label(name string, lane int) string {
	if lane > 0 {
		return name + "UpperHalf"
	}
	return name
}

func (set isa) costs(name string, blocks []string) {
	var parameters string
	for _, suffix := range blocks {
		parameters += fmt.Sprintf("sums%[1]s *int32, start%[1]s, lanes%[1]s *float32, ", suffix)
	}
	build.TEXT(name+set.name, build.NOSPLIT, "func("+parameters+"items *float32, list []uint32, q, particles int)")
	build.Pragma("noescape")
	set.eachTile(blocks, func(t tile, lane int) {
		total := set.read(set.vectors(load("sums", blocks), lane))
		for r, item := range t.item {
			offset, cost := set.vector(), set.vector()
			build.VBROADCASTSS(operand.Mem{Base: item}, offset)
			build.VBROADCASTSS(operand.Mem{Base: item, Disp: laneBytes}, cost)
			for v, m := range t.margin[r] {
				set.addIfAbove(total[v], cost, m, offset)
			}
		}
		for v, at := range set.vectors(load("sums", blocks), lane) {
			build.VMOVUPS(total[v], at)
		}
	}, func(lane int) {
		if lane > 0 {
			build.CMPQ(build.Load(build.Param("particles"), build.GP64()), operand.U8(lane/4))
			build.JLE(operand.LabelRef("done"))
		}
	})
}

// addIfAbove adds the integer cost to total in the lanes where m > offset.
func (set isa) addIfAbove(total, cost, m, offset reg.VecVirtual) {
	const greaterThan = operand.U8(0x1e) // False for NaN.
	if set.bytes == 64 {
		acts := build.K()
		build.VCMPPS(greaterThan, offset, m, acts)
		build.VPADDD(cost, total, acts, total)
		return
	}
	build.VCMPPS(greaterThan, offset, m, m)
	build.VPAND(cost, m, m)
	build.VPADDD(m, total, total)
}

func (set isa) votes() {
	build.TEXT("votes"+set.name, build.NOSPLIT, "func(sums *float64, closest, start, lanes, items *float32, list []uint32, weights *float64, q int)")
	build.Pragma("noescape")
	var weights reg.Register
	set.eachTile(oneBlock, func(t tile, lane int) {
		for v := range 2 {
			// A float64 is twice as wide as a margin, so even and odd lanes are summed apart.
			sums := build.Load(build.Param("sums"), build.GP64())
			for parity, spread := range []func(...operand.Op){build.VMOVSLDUP, build.VMOVSHDUP} {
				at, sum := operand.Mem{Base: sums, Disp: parity*laneBytes + lane + v*set.bytes}, set.vector()
				build.VMOVUPS(at, sum)
				for r := range t.margin {
					acts, weight := set.vector(), set.vector()
					spread(t.margin[r][v], acts)
					build.VPSRAD(operand.U8(31), acts, acts)
					build.VBROADCASTSD(operand.Mem{Base: weights, Disp: 8 * r}, weight)
					set.and(weight, acts, acts)
					build.VADDPD(acts, sum, sum)
				}
				build.VMOVUPS(sum, at)
			}
			// With the sign shifted out, floats order as unsigned integers do.
			at := operand.Mem{Base: build.Load(build.Param("closest"), build.GP64()), Disp: lane + v*set.bytes}
			closest := set.vector()
			build.VPSLLD(operand.U8(1), t.margin[0][v], closest)
			for r := 1; r < tileSize; r++ {
				m := t.margin[r][v]
				build.VPADDD(m, m, m)
				build.VPMINUD(m, closest, closest)
			}
			build.VPSRLD(operand.U8(1), closest, closest)
			build.VPMINUD(at, closest, closest)
			build.VMOVUPS(closest, at)
		}
		build.ADDQ(operand.U8(8*tileSize), weights)
	}, func(int) { weights = build.Load(build.Param("weights"), build.GP64()) })
}

// peak emits a loop of nothing but independent multiply-adds, against which the
// benchmarks measure the kernel.
func (set isa) peak() {
	build.TEXT("peak"+set.name, build.NOSPLIT, "func(rounds int, x *float32)")
	build.Pragma("noescape")
	rounds := build.Load(build.Param("rounds"), build.GP64())
	x := build.Load(build.Param("x"), build.GP64())
	var sums [2*tileSize + 1]reg.VecVirtual
	for i := range sums {
		sums[i] = set.vector()
		build.VMOVUPS(operand.Mem{Base: x}, sums[i])
	}
	build.Label("round")
	for _, sum := range sums[1:] {
		build.VFNMADD231PS(sums[0], sums[0], sum)
	}
	build.DECQ(rounds)
	build.JG(operand.LabelRef("round"))
	build.VZEROUPPER()
	build.RET()
}
