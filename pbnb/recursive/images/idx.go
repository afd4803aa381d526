package images

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// maxBytes is the most data that an IDX file may hold, once decompressed. MNIST
// has 47 million bytes, and the largest part of EMNIST about 550 million.
const maxBytes = 1 << 30

// readIDX reads an array of unsigned bytes in the IDX format, plain or gzipped.
// The last dimension varies fastest. A file that is shorter or longer than its
// header says is refused, and so is one above limit bytes. Memory is taken as
// the data arrive, never on the header's word.
func readIDX(r io.Reader, limit int) (dims []int, data []byte, err error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, nil, damaged("in its gzip header", err)
		}
	}
	dims, size, err := readHeader(r, limit)
	if err != nil {
		return nil, nil, err
	}
	// Asking for one byte more finds any excess, and makes gzip check its sum.
	if data, err = io.ReadAll(io.LimitReader(r, int64(size)+1)); err == nil && len(data) < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, nil, damaged(fmt.Sprintf("after %d of its %d bytes of data", len(data), size), err)
	}
	if len(data) > size {
		return nil, nil, fmt.Errorf("the file goes on past the %d bytes that its dimensions %v call for: "+
			"it may be damaged, or two files joined", size, dims)
	}
	return dims, data, nil
}

func readHeader(r io.Reader, limit int) (dims []int, size int, err error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return nil, 0, damaged("in its header", err)
	}
	otherTypes := map[byte]string{0x09: "signed bytes", 0x0b: "int16", 0x0c: "int32", 0x0d: "float32", 0x0e: "float64"}
	if magic[0] != 0 || magic[1] != 0 || magic[3] == 0 || magic[2] != 0x08 && otherTypes[magic[2]] == "" {
		return nil, 0, fmt.Errorf("not an IDX file: "+
			"it starts with % x, where 00 00 08 and a number of dimensions belong", magic)
	}
	if magic[2] != 0x08 {
		return nil, 0, fmt.Errorf("the file holds %s: "+
			"only unsigned bytes are read, so convert it, or use recursive.NewSample", otherTypes[magic[2]])
	}
	declared := make([]uint32, magic[3])
	if err := binary.Read(r, binary.BigEndian, declared); err != nil {
		return nil, 0, damaged("in its header", err)
	}
	size = 1
	for _, d := range declared {
		if d == 0 {
			return nil, 0, fmt.Errorf("the dimensions are %v: the file holds nothing", declared)
		}
		if uint64(size)*uint64(d) > uint64(limit) {
			return nil, 0, fmt.Errorf("the dimensions %v call for more than the limit of %d bytes: "+
				"the header may be damaged; otherwise split the file", declared, limit)
		}
		size *= int(d)
		dims = append(dims, int(d))
	}
	return dims, size, nil
}

func damaged(where string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is truncated %s: fetch it again", where)
	}
	return fmt.Errorf("the file cannot be read %s: %w", where, err)
}
