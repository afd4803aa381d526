package trees

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// A tree is saved as the base64 of its nodes, level by level, so the k-th test's
// children are nodes 2k+1 and 2k+2. A leaf is a 0 and its value as a float32. A test is
// its feature plus 1 as a varint, and then each bin that goes the other way from the bin
// before it. All but the last of those have the bit more. A node takes about four bytes.
const more = 0x80

var errTreeText = errors.New("a boosted tree cannot be decoded")

// MarshalText implements [encoding.TextMarshaler].
func (t BinnedTree) MarshalText() ([]byte, error) {
	var raw []byte
	for queue := []uint16{0}; len(queue) > 0; queue = queue[1:] {
		node := t[queue[0]]
		if node.IsLeaf() {
			if float64(float32(node.Value())) != node.Value() {
				return nil, errors.New("a boosted tree's leaf was not rounded")
			}
			raw = binary.LittleEndian.AppendUint32(append(raw, 0), math.Float32bits(float32(node.Value())))
			continue
		}
		raw = binary.AppendUvarint(raw, uint64(node.Feature)+1)
		queue = append(queue, node.Child, node.Child+1)
		for turns := node.turns(); turns != 0; turns &= turns - 1 {
			raw = append(raw, byte(bits.TrailingZeros64(turns))|more)
		}
		raw[len(raw)-1] &^= more
	}
	return base64.StdEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *BinnedTree) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	r := bytes.NewReader(raw)
	nodes := 1
	for *t = nil; err == nil && len(*t) < nodes && nodes <= math.MaxUint16; {
		var node Node
		if node, err = readNode(r, len(*t), nodes); !node.IsLeaf() {
			nodes += 2
		}
		*t = append(*t, node)
	}
	if err != nil || len(*t) < nodes || r.Len() > 0 {
		return errTreeText
	}
	return nil
}

// readNode reads the node for a place in its tree. If it is a test, it gets that child.
func readNode(r *bytes.Reader, place, child int) (Node, error) {
	tag, err := binary.ReadUvarint(r)
	if err != nil || tag > MaxFeatures {
		return Node{}, errTreeText
	}
	if tag == 0 {
		var value float32
		err = binary.Read(r, binary.LittleEndian, &value)
		return newLeaf(place, float64(value)), err
	}
	var bins uint64
	for turn := byte(more); turn&more != 0 && err == nil; {
		turn, err = r.ReadByte()
		bins ^= math.MaxUint64 << (turn % MaxBins)
	}
	if bins == 0 {
		err = errTreeText
	}
	return newTest(int(tag-1), bins, child), err
}
