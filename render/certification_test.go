package render_test

import (
	"context"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
)

func TestCertificationNamesItsBaselineAsText(t *testing.T) {
	rows, err := table.FromRows([][]float64{{1, 1, 0}, {0, 0, 0}, {1, 1, 1}}, "y", "new", "<i>old")
	if err != nil {
		t.Fatal(err)
	}
	result, err := pbnb.Certify(pbnb.DecisionsIn("new")).Against(pbnb.DecisionsIn("<i>old")).
		Utility(pbnb.Utility().Outcome("y", "1", "0").ZeroOne()).On(context.Background(), rows)
	if err != nil {
		t.Fatal(err)
	}
	html := render.Describe(result).HTML()
	for _, want := range []string{"&lt;i&gt;old", "new rows would show it in 80% of studies", "(a 90% range)", "FittedOn"} {
		if !strings.Contains(html, want) {
			t.Errorf("the card lacks %q:\n%s", want, html)
		}
	}
}
