package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/render/internal/chart"
)

// latexRows is how many rows go in one tabular, which cannot break across pages.
const latexRows = 40

func (t Table) latex() string {
	var b strings.Builder
	for _, line := range append([]string{`Needs \usepackage{booktabs}.`, t.title, t.caption}, t.notes...) {
		if line != "" {
			b.WriteString("% " + chart.Plain(line) + "\n")
		}
	}
	columns := t.latexColumns()
	grid := t.padded(latexText)
	line := func(row []string) string {
		cells, end := slices.Clone(row), ` \\`
		for j, column := range columns {
			if column[0] == 'p' { // \raggedright takes \\ for its own.
				cells[j], end = `\raggedright `+cells[j], ` \tabularnewline`
			}
		}
		return strings.Join(cells, " & ") + end + "\n"
	}
	for rest := grid[1:]; ; {
		b.WriteString(`\begin{tabular}{` + strings.Join(columns, "") + "}\n\\toprule\n" + line(grid[0]) + "\\midrule\n")
		n := min(len(rest), latexRows)
		for _, row := range rest[:n] {
			b.WriteString(line(row))
		}
		b.WriteString("\\bottomrule\n\\end{tabular}\n")
		if rest = rest[n:]; len(rest) == 0 {
			return b.String()
		}
		b.WriteString("\n")
	}
}

// latexColumns returns each column's type. If the table would overrun a page of
// 6.5 inches, its columns of long text wrap, and share what the others leave.
func (t Table) latexColumns() []string {
	const page, gap, long = 92.0, 2.5, 20 // In characters.
	columns, widths := make([]string, len(t.header)), make([]float64, len(t.header))
	grid := t.texts(func(s string) string { return s })
	room, wanted := page, 0.0
	for j := range columns {
		for _, row := range grid {
			widths[j] = max(widths[j], float64(len([]rune(row[j]))))
		}
		if columns[j] = "l"; t.numeric(j) {
			columns[j] = "r"
		}
		if room -= gap; widths[j] > long && !t.numeric(j) {
			wanted += math.Sqrt(widths[j]) // So that one very long text does not starve the rest.
		} else {
			room, widths[j] = room-widths[j], 0
		}
	}
	if floats.Sum(widths) > room {
		for j, width := range widths {
			if width > 0 {
				columns[j] = fmt.Sprintf(`p{%.2f\linewidth}`, max(room*math.Sqrt(width)/wanted/page, 0.12))
			}
		}
	}
	return columns
}

// latexSymbols has a command for each character that LaTeX would act on, or
// that pdfLaTeX lacks.
var latexSymbols = func() map[rune]string {
	const (
		greek      = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ×·≤≥≈≠±√∞→"
		greekNames = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega " +
			"Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega times cdot le ge approx ne pm surd infty to"
	)
	symbols := map[rune]string{
		'&': `\&`, '%': `\%`, '$': `\$`, '#': `\#`, '_': `\_`, '{': `\{`, '}': `\}`,
		// After \\ the first two are options, and the others form ligatures.
		'[': "{[}", '*': "{*}", '`': "{`}", '-': "{-}",
		'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`,
		'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`, '−': `$-$`,
	}
	for i, name := range strings.Fields(greekNames) {
		symbols[[]rune(greek)[i]] = `$\` + name + "$"
	}
	return symbols
}()

// latexText returns LaTeX that prints s. A letter that pdfLaTeX cannot set
// appears as itself under XeLaTeX and LuaLaTeX, and as its code point otherwise.
func latexText(s string) string {
	const (
		known   = "£§©°²³½¼¾–—‘’“”…€"
		unknown = "ÐðÞþĄąĘęĮįŲųĐđĦħĸĿŀŉŊŋŦŧſ" // Latin letters that the default font encoding lacks.
	)
	var b strings.Builder
	for _, r := range s {
		symbol, special := latexSymbols[r]
		switch {
		case special:
			b.WriteString(symbol)
		case r < 0x7f, strings.ContainsRune(known, r), r >= 0xc0 && r < 0x180 && !strings.ContainsRune(unknown, r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `{\ifdefined\Umathchar{}%c\else[U+%04X]\fi}`, r, r)
		}
	}
	return b.String()
}
