package table_test

import (
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The files were written by R's haven, from the values in testdata/stata.R.
func TestStataFilesFromHaven(t *testing.T) {
	const want = "status:bad|good||bad; amount=1234.5|-0.1||10000000000; months=12||-7|2147483620; trust=1|3|99|; " +
		"town:Zürich||Bern|Zürich; opened:2024-01-31|1959-12-31||2000-02-29; seen:2024-01-31 13:45:10||1960-01-01|1999-12-31 23:59:59"
	for _, release := range []string{"114", "115", "117", "118", "119"} {
		data := fixture(t, "release"+release+".dta")
		got := parse(t, data)
		if show(got) != want || !strings.Contains(got.Notes()[0], release) {
			t.Errorf("release %s: got %s, %q", release, show(got), got.Notes())
		}
		wantWarning(t, got, `99 is "refused"`)
		if zipped := parse(t, gzipped(t, data), table.Missing("99")); !strings.Contains(show(zipped), "trust=1|3||;") {
			t.Errorf("release %s, gzipped, without 99: got %s", release, show(zipped))
		}
	}
	long := strings.TrimSpace(strings.Repeat("long ", 500))
	for _, release := range []string{"117", "118", "119"} {
		if got := show(parse(t, fixture(t, "strl"+release+".dta"))); got != "id=1|2|3|4; note:"+long+"||short|"+long {
			t.Errorf("long strings, release %s: got %.80s", release, got)
		}
	}
}

// The dates are those that pandas reads from the same files.
func TestStataDates(t *testing.T) {
	for name, want := range map[string]string{
		"td9999.dta":  "until:2020-01-05|2021-03-01|9999-12-31; x=1|2|3",
		"periods.dta": "tw:2018-02-12|1960-01-01||2024-07-29; tm:2018-02|1959-12||2024-08; tq:2018-01|1959-10||2024-07; th:2018-01|1959-07||2024-07",
	} {
		if got := show(parse(t, fixture(t, name))); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	periods := parse(t, fixture(t, "periods.dta"))
	for _, condition := range []string{`tm > "2018-01"`, "tm > 696"} {
		if got := must(periods.Filter("(" + condition + ") ?? false")); got.Len() != 2 || got.Columns()[1].Spelling(0) != "697" {
			t.Errorf("%s: got %s", condition, show(got))
		}
	}
}

// In this file pandas counts 105 rows with the code 1, "yes", and 135 with 0.
func TestStataLabelsKeepTheirCodes(t *testing.T) {
	data := parse(t, fixture(t, "labelled.dta"))
	for _, condition := range []string{"urban == 1", "urban != 0", "0 < urban", `urban == "yes"`, "urban in [1]", "urban", "2 * urban == 2", "~(urban ~= 1)"} {
		if got, err := data.Filter(condition); err != nil || got.Len() != 105 {
			t.Errorf("%s: got %d rows, %v", condition, got.Len(), err)
		}
	}
	if got := must(must(data.Filter("urban == 1")).Filter("urban == 0")); got.Len() != 0 {
		t.Errorf("got %d rows that are urban and not", got.Len())
	}
	wantError(t, second(data.Filter("urban == 2")), `"no (0)", "yes (1)"`)
}

func TestStataFilesCutShortAreRefused(t *testing.T) {
	for _, name := range []string{"release117.dta", "release119.dta", "strl118.dta"} {
		data := fixture(t, name)
		for n := len("<stata_dta><header><release>117"); n < len(data); n += 7 {
			_, err := table.Parse(strings.NewReader(data[:n]))
			wantError(t, err, "cut short")
		}
	}
	_, err := table.Parse(strings.NewReader(swap(fixture(t, "release118.dta"), ">118<", ">121<")))
	wantError(t, err, "release 121")
}

// oldStata builds a file of release 114 with a byte, an int and a float, which
// haven does not write.
func oldStata(order binary.AppendByteOrder, rows uint32, records ...[3]float64) string {
	field := func(text string, width int) string { return text + strings.Repeat("\x00", width-len(text)) }
	b := []byte{114, 2, 1, 0}
	if order == binary.BigEndian {
		b[1] = 1
	}
	b = order.AppendUint32(order.AppendUint16(b, 3), rows)
	b = append(b, field("", 99)+"\xfb\xfc\xfe"+field("b", 33)+field("i", 33)+field("gr\xf6\xdfe", 33)+field("", 8+3*(49+33+81)+5)...)
	for _, r := range records {
		b = order.AppendUint16(append(b, byte(int8(r[0]))), uint16(int16(r[1])))
		b = order.AppendUint32(b, math.Float32bits(float32(r[2])))
	}
	return string(b)
}

func TestStataNarrowTypesInBothByteOrders(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		file := oldStata(order, 3, [3]float64{-127, -300, 0.1}, [3]float64{100, 32740, 16777216}, [3]float64{101, 32741, 0x1p127})
		wantError(t, second(table.Parse(strings.NewReader(file))), "state its encoding with table.Encoding")
		got := parse(t, file, table.Encoding("windows-1252"))
		if want := "b=-127|100|; i=-300|32740|; größe=0.1|16777216|"; show(got) != want {
			t.Errorf("%v: got %s, want %s", order, show(got), want)
		}
		wantWarning(t, got, "")
	}
}
