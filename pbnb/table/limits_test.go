package table_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func writeFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// allocated returns the bytes that reading a file takes from the heap.
func allocated(path string) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := table.Read(path)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, err
}

func wideHeader(columns int) string {
	var b strings.Builder
	for j := range columns {
		fmt.Fprintf(&b, "c%d,", j)
	}
	return b.String() + "y\n"
}

// pastLimits returns a small file past each limit, by the words of its refusal.
func pastLimits(t testing.TB) map[string]string {
	t.Helper()
	sparse := writeFile(t, "a,b\n")
	if err := os.Truncate(sparse, 3<<30); err != nil {
		t.Fatal(err)
	}
	zipped := func(line string, megabytes int) string {
		path := writeFile(t, strings.Repeat(gzipped(t, strings.Repeat(line, 1<<20/len(line))), megabytes))
		if err := os.Rename(path, path+".gz"); err != nil {
			t.Fatal(err)
		}
		return path + ".gz"
	}
	return map[string]string{
		"limit of 2 GiB":         sparse,
		"2 GiB: read a sample":   zipped(strings.Repeat("0", 1023)+"\n", 5000),
		"limit of 400 times":     zipped(strings.Repeat("0", 1<<16)+"\n", 500),
		"limit of 20000000 rows": zipped("1\n", 50),
		"limit of 16 MiB":        zipped("x", 50),
		"limit of 50000 columns": writeFile(t, wideHeader(60_000)),
		"250000000 cells":        writeFile(t, wideHeader(5000)+strings.Repeat("1,2\n", 100_000)),
		"limit of 1048576 bytes": writeFile(t, "a,b\n1,"+strings.Repeat("x", 1<<20+1)),
		"20000000 rows: read":    writeFile(t, oldStata(binary.LittleEndian, 1<<31)),
		"Stata file is damaged":  writeFile(t, oldStata(binary.LittleEndian, 19_000_000)),
	}
}

func TestLimitsRefuseBeforeTakingMemory(t *testing.T) {
	for want, path := range pastLimits(t) {
		bytes, err := allocated(path)
		// A gzip file shows its size only as it is unpacked, for up to 64 MiB.
		// The buffer doubles on the way, and the total counts each one.
		most := uint64(32 << 20)
		if filepath.Ext(path) == ".gz" {
			most += 4 * 64 << 20
		}
		wantError(t, err, want)
		if bytes > most {
			t.Errorf("%s: the refusal took %d MB", want, bytes>>20)
		}
	}
}

// loanFile has 20 columns: amounts, small counts and categories.
func loanFile(t testing.TB, rows int) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte(wideHeader(19))
	for range rows {
		for range 7 {
			text = fmt.Appendf(text, "%.2f,%d,", 1e4*random.Float64(), random.IntN(80))
		}
		for range 5 {
			text = append(text, []string{"rent,", "owner,", "parents,", ","}[random.IntN(4)]...)
		}
		text = append(text, []string{"good\n", "bad\n"}[random.IntN(2)]...)
	}
	return writeFile(t, string(text))
}

func TestMemoryGrowsWithRows(t *testing.T) {
	small, errSmall := allocated(loanFile(t, 5000))
	large, errLarge := allocated(loanFile(t, 50_000))
	if errSmall != nil || errLarge != nil || large > 12*small {
		t.Errorf("ten times the rows took %d bytes against %d; errors %v, %v", large, small, errLarge, errSmall)
	}
}
