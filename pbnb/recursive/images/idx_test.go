package images

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func idxFile(data []byte, dims ...int) []byte {
	file := []byte{0, 0, 8, byte(len(dims))}
	for _, d := range dims {
		file = binary.BigEndian.AppendUint32(file, uint32(d))
	}
	return append(file, data...)
}

func gzipped(tb testing.TB, data []byte) []byte {
	tb.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write(data); err != nil {
		tb.Fatal(err)
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func TestReadIDXAcceptsWholeFilesOnly(t *testing.T) {
	plain := idxFile([]byte{1, 2, 3, 4, 5, 255}, 1, 2, 3)
	for _, file := range [][]byte{plain, gzipped(t, plain)} {
		dims, data, err := readIDX(bytes.NewReader(file), maxBytes)
		if err != nil || !slices.Equal(dims, []int{1, 2, 3}) || !bytes.Equal(data, plain[16:]) {
			t.Errorf("got %v, %v, %v", dims, data, err)
		}
		for end := range len(file) {
			if _, _, err := readIDX(bytes.NewReader(file[:end]), maxBytes); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("%d of %d bytes: got %v, want a word on truncation", end, len(file), err)
			}
		}
	}
}

func TestReadIDXSaysWhatIsWrong(t *testing.T) {
	badSum := gzipped(t, idxFile([]byte{1, 2}, 2))
	badSum[len(badSum)-6] ^= 1
	for want, file := range map[string][]byte{
		"not an IDX file": []byte("<html>Not found</html>"),
		"float32":         {0, 0, 0x0d, 1, 0, 0, 0, 1, 0, 0, 0, 0},
		"goes on past":    idxFile([]byte{1, 2, 3}, 2),
		"holds nothing":   idxFile(nil, 5, 0),
		"the limit":       idxFile(nil, 1<<16, 1<<16, 1<<16, 1<<16), // Wraps to 0 in 64 bits.
		"checksum":        badSum,
	} {
		if _, _, err := readIDX(bytes.NewReader(file), maxBytes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadIDXTakesNoMemoryOnTrust(t *testing.T) {
	for name, file := range map[string][]byte{
		"a large claim":      idxFile([]byte{1}, maxBytes),
		"a compressed flood": gzipped(t, idxFile(make([]byte, 8<<20), 1)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := readIDX(bytes.NewReader(file), maxBytes)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > 1<<20 {
			t.Errorf("%s: took %d bytes, with error %v", name, taken, err)
		}
	}
}

// Whatever is accepted must be exactly the file that its contents would make.
func FuzzReadIDX(f *testing.F) {
	for _, file := range [][]byte{idxFile([]byte{7, 2}, 2), idxFile(make([]byte, 12), 2, 3, 2), idxFile(nil, 1<<30, 1<<30)} {
		f.Add(file)
		f.Add(gzipped(f, file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		const limit = 1 << 16
		dims, data, err := readIDX(bytes.NewReader(file), limit)
		if err != nil {
			return
		}
		if r, err := gzip.NewReader(bytes.NewReader(file)); err == nil {
			if file, err = io.ReadAll(r); err != nil {
				t.Fatalf("accepted a damaged gzip stream: %v", err)
			}
		}
		size := 1
		for _, d := range dims {
			size *= d
		}
		if size != len(data) || size > limit || !bytes.Equal(idxFile(data, dims...), file) {
			t.Errorf("read %d bytes with dimensions %v from % x", len(data), dims, file)
		}
	})
}
