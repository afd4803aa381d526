package export

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/trees"
)

// A branch is a tree, or a part of one, as a single CASE. Each test leads to the shallower of its two
// sides, and the next test stands for the other. So a tree of 2ⁿ leaves nests at most n deep.
type branch struct {
	tests   []when // The last comes first.
	leaf    expr
	nesting int
}

// fork joins the two sides of a test. Either condition holds just where the other fails.
func (q *query) fork(toFirst, toSecond expr, first, second branch) branch {
	if first.nesting > second.nesting {
		first, second, toFirst = second, first, toSecond
	}
	second.tests = append(second.tests, when{toFirst, q.walk(first)})
	second.nesting = max(second.nesting, first.nesting+1)
	return second
}

// walk gives the value of the leaf that a row reaches.
func (q *query) walk(b branch) expr {
	slices.Reverse(b.tests)
	return q.cases(b.tests, b.leaf)
}

// tree spells one that tests variables.
func (e *encoding) tree(t *trees.Tree) expr {
	var from func(node int32) branch
	from = func(node int32) branch {
		if t.Feature[node] == trees.Leaf {
			return branch{leaf: e.literal(t.Value[node])}
		}
		x := e.variable(int(t.Feature[node]))
		return e.fork(e.f("%s <= %s", x, t.Value[node]), e.f("%s > %s", x, t.Value[node]), from(node+1), from(t.Upper[node]))
	}
	return e.walk(from(0))
}

// boosted spells the sum of some trees.
func (e *encoding) boosted(m *trees.Boosted) expr {
	bins := each(m.Features, e.bin)
	return e.sumOfLarge(each(m.Trees, func(t trees.BinnedTree) expr {
		visits := 0
		var from func(place uint16) branch
		from = func(place uint16) branch {
			visits++
			node := &t[place]
			if visits > len(t) {
				e.fail("a boosted tree reaches one node in two ways: the file is damaged")
			}
			if node.IsLeaf() || e.err != nil {
				return branch{leaf: e.literal(node.Value())}
			}
			bin, f := bins[node.Feature], &m.Features[node.Feature]
			return e.fork(e.among(bin, f, ^node.Bits), e.among(bin, f, node.Bits), from(node.Child), from(node.Child+1))
		}
		return e.walk(from(0))
	}))
}

// bin is the number of a feature's cuts that lie below its value.
func (e *encoding) bin(f trees.Feature) expr {
	value := e.let(e.feature(f))
	branches := []when{{e.f("%s IS NULL", value), e.f("%s", int(f.Gap))}}
	for k, cut := range f.Cuts {
		branches = append(branches, when{e.f("%s <= %s", value, cut), e.f("%s", k)})
	}
	return e.let(e.cases(branches, e.f("%s", len(f.Cuts))))
}

func (e *encoding) feature(f trees.Feature) expr {
	switch s := e.sources[f.Column]; {
	case f.Formula != nil:
		return e.f("CASE WHEN abs(%[1]s) < %[2]s THEN %[1]s END", e.formula(*f.Formula, e.bound), infinity)
	case f.Sum != nil:
		return e.sum(each(f.Sum, func(t trees.Term) expr {
			return e.f("%s * %s", t.Weight, e.clamped(e.sources[t.Column].filled, t.Low, t.High))
		}))
	case f.ByLevel:
		return e.f("CASE WHEN %[1]s < 0 THEN %[2]s ELSE %[1]s END", s.level, infinity)
	default:
		return s.value
	}
}

// among holds where a feature's bin is one of a set, whose bits they are.
func (e *encoding) among(bin expr, f *trees.Feature, set uint64) expr {
	possible := uint64(1)<<(len(f.Cuts)+1) - 1 | 1<<f.Gap
	in, out := set&possible, ^set&possible
	switch {
	case bits.Len64(in) <= bits.TrailingZeros64(out):
		return e.f("%s < %s", bin, bits.Len64(in))
	case bits.Len64(out) <= bits.TrailingZeros64(in):
		return e.f("%s >= %s", bin, bits.Len64(out))
	case in <= math.MaxInt64:
		return e.f("(CAST(%s AS BIGINT) >> %s) & 1 = 1", int64(in), bin)
	}
	return e.f("(CAST(%s AS BIGINT) >> %s) & 1 = 0", int64(out), bin)
}
