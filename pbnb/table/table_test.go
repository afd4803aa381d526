package table_test

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/table"
)

func second[T any](_ T, err error) error { return err }

func TestOperations(t *testing.T) {
	const original = "x=1|999||4; net-pay=2|0|5|8; g:a|b|a|"
	data := parse(t, "x,net-pay,g\n1,2,a\n999,0,b\n,5,a\n4,8,\n")
	is := func(want string) func(*table.Table, error) {
		return func(got *table.Table, err error) {
			t.Helper()
			if err != nil || show(got) != want {
				t.Errorf("got %s, %v; want %s", show(got), err, want)
			}
		}
	}
	is("g:a|b|a|; x=1|999||4")(data.Select("G ", "x"))
	is("net-pay=2|0|5|8")(data.Drop("g", "x"))
	is("x=4|1|1; net-pay=8|2|2; g:|a|a")(data.Rows([]int{3, 0, 0}))
	is("x=1|; net-pay=2|5; g:a|a")(data.Filter(`(g == "a") ?? false`))
	is(original + "; z=3|999||12")(data.Derive("z", "x + `net-pay`"))
	is("x=2|1998||8; net-pay=2|0|5|8; g:a|b|a|")(data.Derive("x", "2 * x"))
	is("x=1|||4; net-pay=2|0|5|8; g:a|b|a|")(data.MarkMissing("x", "999.0", "-9"))
	is("x=1|999||4; net-pay=2|0|5|8; g:|b||")(data.MarkMissing("g", "a"))
	is("x:1|999||4; net-pay=2|0|5|8; g:a|b|a|")(data.AsCategory("x", "g"))
	is("x=1|999||4; net-pay=2|0|5|8; h:a|b|a|")(data.Rename("g", "h"))
	yes, no, err := data.Split("`net-pay` > 4")
	is("x=|4; net-pay=5|8; g:a|")(yes, err)
	is("x=1|999; net-pay=2|0; g:a|b")(no, err)
	is(original)(data, nil)

	wantError(t, second(data.Select("netpay")), `did you mean "net-pay"`)
	wantError(t, second(parse(t, "ab,AB\n1,2\n").Column("Ab")), "did you mean")
	wantError(t, second(data.Select("x", "x")), "two columns")
	wantError(t, second(data.Drop("income")), `there are "x", "net-pay", "g"`)
	wantError(t, second(data.Rename("g", "x")), "two columns")
	wantError(t, second(data.Rows([]int{4})), "no row 4")
	wantError(t, second(data.Filter("x > 2")), "row 3")
	wantError(t, second(data.Filter("x")), "neither true nor false")
	wantError(t, second(data.Derive("z", "x / `net-pay`")), "infinite in row 2")
	wantError(t, second(data.Eval("2 * net-pay")), "`net-pay`")
	wantError(t, second(data.Eval("2 * g")), "holds categories")
	wantError(t, second(data.With(table.Numbers("x", nil))), "0 rows")
	wantError(t, second(data.With(table.Numbers("z", nil))), "0 rows")
	wantError(t, second(data.With(nil)), "nil")
	wantError(t, second(data.RowMajor("g")), "holds categories")
	wantError(t, second(table.New(table.Numbers("x", []float64{0, math.Inf(1)}))), `row 2, column "x"`)
}

func TestLevels(t *testing.T) {
	values := []string{"b", "", "a", "b"}
	labels, numbers := table.Categories("c", values), table.Numbers("n", []float64{10, math.NaN(), 9, 10})
	values[0] = "changed"
	for c, want := range map[*table.Column][]string{labels: {"a", "b"}, numbers: {"9", "10"}} {
		codes := []int{c.Code(0), c.Code(1), c.Code(2), c.Code(3), c.Code(4)}
		if !slices.Equal(c.Levels(), want) || !slices.Equal(codes, []int{1, -1, 0, 1, -1}) || c.Missing() != 1 {
			t.Errorf("%s: levels %q, codes %v, %d missing", c.Name(), c.Levels(), codes, c.Missing())
		}
	}
}

func TestFingerprintTellsTablesApart(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"a,b\n1,x\n", "a,b\n2,x\n", "a,b\n1,y\n", "a,c\n1,x\n", "a,b\n1,x\n1,x\n", "a,b\n,x\n", "a,b\n1,x\n2,y\n", "a,b\n1,y\n2,x\n"} {
		key := parse(t, text).Fingerprint()
		if other, ok := seen[key]; ok {
			t.Errorf("%q and %q have the same fingerprint", text, other)
		}
		seen[key] = text
	}
	picked, err := parse(t, "a,b\n-0.0,x\n2,w\n").Rows([]int{0})
	if err != nil || picked.Fingerprint() != parse(t, "a,b\n0,x\n").Fingerprint() {
		t.Errorf("equal tables have different fingerprints (%v)", err)
	}
}

func TestMatricesAndSlices(t *testing.T) {
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, math.NaN(), 6})
	got, err := table.FromMatrix(m.T())
	if err != nil || show(got) != "V1=1|2|3; V2=4||6" {
		t.Errorf("got %s, %v", show(got), err)
	}
	got, err = table.FromRows([][]float64{{1, 2}, {3, 4}}, "a", "b")
	if values, _ := got.RowMajor("b", "a"); err != nil || !slices.Equal(values, []float64{2, 1, 4, 3}) {
		t.Errorf("got %v, %v", values, err)
	}
	wantError(t, second(table.FromMatrix(m, "a")), "1 name for 3 columns")
	wantError(t, second(table.FromMatrix((*mat.Dense)(nil))), "nil")
	wantError(t, second(table.FromRows([][]float64{{1, 2}, {3}})), "row 2")
}

func TestNilAndZeroValuesAreEmpty(t *testing.T) {
	for _, data := range []*table.Table{nil, {}} {
		if data.Len() != 0 || data.Names() != nil || data.Warnings() != nil || len(data.Fingerprint()) != 64 || data.WriteCSV(io.Discard) != nil {
			t.Error("the table is not empty")
		}
		wantError(t, second(data.Derive("y", "x")), `no column is named "x"`)
		wantError(t, second(data.MarkMissing("x")), `no column is named "x"`)
	}
	for _, c := range []*table.Column{nil, {}} {
		if c.Len() != 0 || !c.IsMissing(0) || c.Text(0)+c.Spelling(0)+c.Name() != "" || c.Code(0) != -1 || len(c.Levels()) != 0 {
			t.Error("the column is not empty")
		}
	}
	wantError(t, second(table.Parse(nil)), "nil")
}

func TestAMissingCodeMayBeWrittenAsInTheFile(t *testing.T) {
	for code, cell := range map[string]func(i int) string{
		"9,999":      func(i int) string { return fmt.Sprintf("1,000.%d", i) },
		"999%":       func(i int) string { return fmt.Sprintf("%d.5%%", i) },
		"01/01/1900": func(i int) string { return fmt.Sprintf("%d/01/2024", 13+i%18) },
	} {
		text := "x,y\n\"" + code + "\",0\n"
		for i := range 5000 { // Too many for each spelling to be kept.
			text += `"` + cell(i) + "\",1\n"
		}
		c := must(must(must(table.Parse(strings.NewReader(text))).MarkMissing("x", code)).Column("x"))
		if c.Missing() != 1 || !c.IsMissing(0) {
			t.Errorf("%s: %d values are missing, and the first is %q", code, c.Missing(), c.Text(0))
		}
	}
}
