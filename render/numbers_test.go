package render

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

func TestNumbersBecomeLaTeXCommands(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "numbers.tex")
	err := Numbers{
		"Rows":   12345,
		"Loss":   -0.12349,
		"Gain":   bound.Certificate{Lower: new(88.19)},
		"Regret": bound.Certificate{Upper: new(7.001), Caveats: []string{"Rows repeat."}},
		"text":   "5% of\n\n$x_1}",
	}.Save(path)
	const want = `\newcommand{\Gain}{at least 88.1}
\newcommand{\Loss}{$-$0.123}
\newcommand{\Regret}{at most 7.01 (indicative)}
\newcommand{\Rows}{12,345}
\newcommand{\text}{5\% of  \$x\_1\}}
`
	if got, _ := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%v: saved\n%swant\n%s", err, got, want)
	}

	for fault, numbers := range map[string]Numbers{
		`"Gain2": LaTeX wants`:  {"Gain2": 1},
		`"": LaTeX wants`:       {"": 1},
		`"ending": LaTeX wants`: {"ending": 1},
		"NaN":                   {"Gain": math.NaN()},
		"*float64":              {"Gain": new(1.0)},
	} {
		if err := numbers.Save(path); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want an error with %q", err, fault)
		}
	}
	if err := (Numbers{"Gain": 1}).Save(path + ".csv"); err == nil || !strings.Contains(err.Error(), "want tex") {
		t.Errorf("saving as CSV: %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("a failure left\n%s", got)
	}
}
