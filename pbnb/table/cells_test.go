package table

import (
	"strings"
	"testing"
)

func TestCellsComeBackAsTheyWereSpelt(t *testing.T) {
	for spellings, plain := range map[string]bool{
		"1 -0 2.50 3.000 -0.125 0.30000000000000004 7. _": true,
		"1 2 +3 1e3 NA .5 0.1000000000000000055":          true, "1 +2 2e0": false, "1 2 NA N/A": false,
	} {
		cells, text := strings.Fields(strings.ReplaceAll(spellings, "_", "")), "x,y\n"
		if strings.Contains(spellings, "_") {
			cells = append(cells, "")
		}
		var backwards []int
		for i, cell := range cells {
			text, backwards = text+cell+",a\n", append(backwards, len(cells)-1-i)
		}
		data, err := Parse(strings.NewReader(text))
		if err == nil {
			data, err = data.MarkMissing("x", "1")
		}
		if err == nil {
			data, err = data.Rows(backwards)
		}
		if err != nil {
			t.Fatal(err)
		}
		x := data.Columns()[0]
		for j, i := range backwards {
			if x.Cell(j) != cells[i] || (x.cells.padding != nil) != plain {
				t.Errorf("%s: the cell %q came back as %q, or was kept in the wrong way", spellings, cells[i], x.Cell(j))
			}
		}
	}
}
