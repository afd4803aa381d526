package render

import (
	"math"
	"os"
	"os/exec"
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
		`such as "DeltaValue"`:  {"Delta": 1},
		`has a command \P`:      {"P": 1},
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

func TestEveryNameIsRefusedOrCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	names := strings.Fields(`Alpha alpha beta Gamma Delta delta lambda Lambda Sigma max min Max log exp year time date
		number value count rule level gain Gain Large Box Ref title relax protect par The commands LaTeX`)
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for _, first := range letters {
		names = append(names, string(first))
		for _, second := range letters {
			names = append(names, string(first)+string(second))
		}
	}
	numbers, body := Numbers{}, ""
	for _, name := range names {
		if checkCommandName(name) != nil {
			name += "Value" // As the message advises.
		}
		numbers[name] = 7
		body += `\ifx\` + name + `\pbnbseven\else\errmessage{` + name + ` is not the number}\fi` + "\n"
	}
	if numbers["Gain"] == nil || numbers["The"] == nil || numbers["N"] == nil {
		t.Error("a free name was refused")
	}
	dir := t.TempDir()
	paper := `\documentclass{article}\input{numbers}\newcommand{\pbnbseven}{7}\begin{document}\section{A}` + body + `\end{document}`
	if err := numbers.Save(filepath.Join(dir, "numbers.tex")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(paper), 0o600); err != nil {
		t.Fatal(err)
	}
	latex := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper")
	latex.Dir = dir
	if log, err := latex.Output(); err != nil {
		t.Errorf("pdflatex: %v\n%s", err, log)
	}
}
