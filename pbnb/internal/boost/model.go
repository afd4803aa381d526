// Package boost grows gradient-boosted trees for log odds, on histograms.
//
// Each column is cut into at most 64 bins, of which the last is for missing
// values. A test is then a set of bins, held as the bits of one word, which serves
// numbers, gaps and categories alike.
//
// References: Friedman, "Greedy function approximation"; Ke and others, "LightGBM".
package boost

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/store"
)

const (
	maxBins = 64
	gapBin  = maxBins - 1
	leaf    = -1
)

// Model is a sum of trees.
type Model struct {
	Features []Feature `json:"features"`
	Trees    []Tree    `json:"trees"`
}

// Feature says how one column is cut into bins. A category is the number of its level.
type Feature struct {
	Column int          `json:"column"`
	Cuts   store.Floats `json:"cuts"` // A value's bin is the number of cuts below it.
	Gap    uint8        `json:"gap"`  // The bin of a missing value.
}

// Bin returns the bin of a value, which is NaN if it is missing.
func (f *Feature) Bin(x float64) uint8 {
	if math.IsNaN(x) {
		return f.Gap
	}
	bin, _ := slices.BinarySearch(f.Cuts, x)
	return uint8(bin)
}

// Tree lists its root first, and each test's two children side by side.
type Tree []Node

// Node is a test or a leaf.
type Node struct {
	Bits    uint64 // The bins that go to the second child, or the bits of a leaf's value.
	Feature int16  // The feature that is tested, or −1 for a leaf.
	Child   uint16 // The first child.
}

// walker is a row on its way down a tree.
type walker struct {
	row  int32
	node uint16
}

// add adds the tree's outputs to the scores of some rows, whose bins are width
// apart. All the rows take one step at a time, so that none waits for memory or for
// a branch. It returns the working space.
func (t Tree) add(scores []float64, bins []uint8, width int, rows []int32, space []walker) []walker {
	const most = 256
	space = slices.Grow(space[:0], 2*most)[:2*most]
	for chunk := range slices.Chunk(rows, most) {
		walking, arrived := space[:len(chunk)], space[most:]
		for k, row := range chunk {
			walking[k] = walker{row, 0}
		}
		done := 0
		if t[0].Feature == leaf {
			done, walking = copy(arrived, walking), nil
		}
		for len(walking) > 0 {
			still := 0
			for _, w := range walking {
				node := &t[w.node]
				w.node = node.Child + uint16(node.Bits>>(bins[int(w.row)*width+int(node.Feature)]%maxBins)&1)
				ended := int(uint16(t[w.node].Feature) >> 15)
				walking[still], arrived[done] = w, w
				still, done = still+1-ended, done+ended
			}
			walking = walking[:still]
		}
		for _, w := range arrived[:done] {
			scores[w.row] += math.Float64frombits(t[w.node].Bits)
		}
	}
	return space
}

// Scores returns the sum of the trees for n rows with these bins, row after row. It
// only adds, in a fixed order, so it has the same bits on every processor.
func (m *Model) Scores(bins []uint8, n int) []float64 {
	scores, rows := make([]float64, n), make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	var space []walker
	for _, t := range m.Trees {
		space = t.add(scores, bins, len(m.Features), rows, space)
	}
	return scores
}

// Check verifies a model that came from a file, for that many columns.
func (m *Model) Check(columns int) error {
	for _, f := range m.Features {
		if f.Column < 0 || f.Column >= columns || len(f.Cuts) >= gapBin || !slices.IsSorted(f.Cuts) || f.Gap > gapBin {
			return fmt.Errorf("the trees' bins do not fit column %d", f.Column)
		}
	}
	for k, t := range m.Trees {
		ok := len(t) > 0 && len(t) <= math.MaxUint16
		for i, node := range t {
			if node.Feature == leaf {
				ok = ok && math.Abs(math.Float64frombits(node.Bits)) <= 1e6
			} else {
				ok = ok && node.Feature >= 0 && int(node.Feature) < len(m.Features) && int(node.Child) > i && int(node.Child)+1 < len(t)
			}
		}
		if !ok {
			return fmt.Errorf("boosted tree %d is malformed", k)
		}
	}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (t Tree) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, []Node(t))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Tree) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	size := binary.Size(Node{})
	if err != nil || len(raw)%size != 0 {
		return errors.New("a boosted tree cannot be decoded")
	}
	*t = make(Tree, len(raw)/size)
	_, err = binary.Decode(raw, binary.LittleEndian, []Node(*t))
	return err
}
