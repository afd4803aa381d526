package render

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/render/internal/chart"
)

// Numbers names the numbers that a paper quotes in its text, so that none is
// copied by hand. A name is made of the letters A to Z, in either case, and
// is none that LaTeX has already, such as Delta, P or max. A value is one of these:
//
//   - an int, which is written whole;
//   - a float64, which is written to three significant digits, as in tables;
//   - a [bound.Certificate], whose limit is rounded outwards and worded, as in
//     "at least 88.1", with "(indicative)" after it if it is not rigorous. Give
//     its Scope a name too, and quote that once;
//   - a string, which is printed as it reads, such as "95%".
type Numbers map[string]any

// Save writes a file whose name ends in .tex, with a LaTeX command for each
// number. It makes the folder if need be. After
//
//	render.Numbers{"Gain": fit.Headlines()[0]}.Save("numbers.tex")
//
// a paper has \input{numbers} in its preamble, and says "the gain is \Gain{}".
// The commands are text, so within a formula write \mbox{\Gain}.
func (n Numbers) Save(path string) error {
	return save(path, func(w io.Writer, format string) error {
		if format != "tex" {
			return fmt.Errorf("numbers have no format %q: want tex", format)
		}
		var errs []error
		for _, name := range slices.Sorted(maps.Keys(n)) {
			text, err := numberText(n[name])
			if err := cmp.Or(checkCommandName(name), err); err != nil {
				errs = append(errs, fmt.Errorf("the number %q: %w", name, err))
			}
			fmt.Fprintf(w, "\\newcommand{\\%s}{%s}\n", name, latexText(chart.Plain(text)))
		}
		return errors.Join(errs...)
	})
}

var commandName = regexp.MustCompile(`^[A-Za-z]+$`)

//go:embed numbers_taken.txt
var takenNames string

// checkCommandName refuses a name that \newcommand would. To define it by force
// would spoil the paper's own \Delta, and to skip it would print ¶ for the number P.
func checkCommandName(name string) error {
	if !commandName.MatchString(name) || strings.HasPrefix(name, "end") {
		return errors.New(`LaTeX wants a name of letters only that does not start with "end", such as "HeldOutGain"`)
	}
	for line := range strings.Lines(takenNames) {
		if !strings.HasPrefix(line, "%") && slices.Contains(strings.Fields(line), name) {
			return fmt.Errorf(`LaTeX already has a command \%s: choose another name, such as "%[1]sValue"`, name)
		}
	}
	return nil
}

func numberText(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case int:
		return countCell(v).text, nil
	case float64:
		if math.IsNaN(v) {
			return "", errors.New("it is NaN: leave it out, or give a string")
		}
		return chart.Number(v), nil
	case bound.Certificate:
		if !v.Rigorous() {
			return limits(v) + " (indicative)", nil
		}
		return limits(v), nil
	}
	return "", fmt.Errorf("it has the type %T: want an int, a float64, a string or a certificate", value)
}
