package ensemble

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ballots.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCSVDialectsGiveTheSameBallots(t *testing.T) {
	want := must(NewBallots(nil, []int{10, 2, 2}, [][]int{{10, 0, 10}, {0, 2, 2}}, [][]bool{{true, false, true}, {false, true, true}}))
	want.voters = []string{"a", "b"}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write([]byte("y,a,b\r10, \"10\" ,\r2,,2\r2,10,2\r")))
	must(0, w.Close())
	for name, got := range map[string]*Ballots{
		"pandas": must(ReadCSV(write(t, ",y,a,b\n0,10,10.0,\n1,2,,2.0\n2,2,10.0,2.0\n"), CSVOptions{})),
		"R":      must(ReadCSV(write(t, `"","a","b","y"`+"\n"+`"1","10",NA,10`+"\n"+`"2",NA,"2",2`+"\n"+`"3","10","2",2`), CSVOptions{Label: "y"})),
		"Excel":  must(ReadCSV(write(t, "\ufeffy;a;b\r\n10; 10;\r\n2;;2\r\n2;10;2\r\n"), CSVOptions{Label: "y"})),
		"gzip":   must(ReadCSV(write(t, zipped.String()), CSVOptions{})),
		"mask":   must(ReadCSV(write(t, "y,a,b\n10,10,10\n2,2,2\n2,10,2\n"), CSVOptions{OutOfBag: write(t, "a,b\n1,0\nFALSE,TRUE\nTrue,1.0\n")})),
	} {
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestCSVReadsWeightsAndDeclaredClasses(t *testing.T) {
	b := must(ReadCSV(write(t, "region,cost,a\nNA,3,EU\nEU,5,EU\nEU,6,NA\n"), CSVOptions{Classes: []string{"NA", "EU"}, LossWeight: "cost", MaxLoss: 8}))
	if !slices.Equal(b.Classes(), []string{"NA", "EU"}) || !slices.Equal(b.voters, []string{"a"}) {
		t.Errorf("classes %q and voters %q", b.Classes(), b.voters)
	}
	near(t, "mean cost", must(must(Majority().Fit(t.Context(), b)).Loss(b)), 3, 1e-15)
}

func TestBadCSVIsExplained(t *testing.T) {
	read := func(text string, o CSVOptions) error { return second(ReadCSV(write(t, text), o)) }
	const good = "y,a,b\nx,x,x\nz,z,x\n"
	vote := must(Majority().Fit(t.Context(), must(ReadCSV(write(t, good), CSVOptions{}))))
	wantErrors(t, map[string]error{
		"row 2 has 2 cells, and the header 3": read("y,a,b\nx,x,x\nz,z\n", CSVOptions{}),
		`row 2, column "b" holds "1.0"`:       read("y,a,b\nx,x,x\nz,z,1.0\n", CSVOptions{}),
		`row 2, column "y" holds "z"`:         read(good, CSVOptions{Classes: []string{"x"}}),
		"row 1 has no label":                  read("y,a\n,x\nx,x\n", CSVOptions{}),
		`no column "Y": did you mean "y"`:     read(good, CSVOptions{Label: "Y"}),
		"want a header":                       read("", CSVOptions{}),
		"line 2: the quote":                   read("y,a\nx,\"x\nx,x\n", CSVOptions{}),
		"save it as CSV in UTF-8":             read("y\x00,\x00a\x00\n\x00", CSVOptions{}),
		"no rows":                             read("y,a\n", CSVOptions{}),
		"no voters":                           read("y\nx\n", CSVOptions{}),
		`column "a": "x": want a number`:      read(good, CSVOptions{LossWeight: "a", MaxLoss: 1}),
		"only one ends after row 1":           read(good, CSVOptions{OutOfBag: write(t, "a,b\n1,1\n")}),
		"want the voters' columns":            read(good, CSVOptions{OutOfBag: write(t, "b,a\n1,1\n1,1\n")}),
		`row 2, column "b": "2": want 1`:      read(good, CSVOptions{OutOfBag: write(t, "a,b\n1,1\n1,2\n")}),
		"absent.csv":                          second(ReadCSV(filepath.Join(t.TempDir(), "absent.csv"), CSVOptions{})),
		"in the same order":                   second(vote.Loss(must(ReadCSV(write(t, "y,b,a\nx,x,x\n"), CSVOptions{})))),
	})
}

func TestBallotsDoNotKeepTheFilesText(t *testing.T) {
	heap := func() int {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int(memory.HeapAlloc)
	}
	const rows, width = 2000, 1000 // That is 4 MB of text, for under 100 kB of ballots.
	class := strings.Repeat("x", width)
	path := write(t, "y,a\n"+strings.Repeat(class+","+class+"\n", rows))
	before := heap()
	b := must(ReadCSV(path, CSVOptions{}))
	if kept := heap() - before; kept > rows*width/2 {
		t.Errorf("the ballots keep %d bytes", kept)
	}
	runtime.KeepAlive(b)
}
