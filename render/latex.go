package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/render/internal/chart"
)

// latexBreak stands between the parts of a table. A float cannot break across
// pages, so directly within one it ends that float and starts another.
const latexBreak = `\par\def\pbnbfloat{table}\ifnum\currentgrouptype=4 \expandafter\ifx\csname @currenvir\endcsname\pbnbfloat
\end{table}\begin{table}[htbp]\centering\fi\fi\medskip
`

func (t Table) latex() string {
	var b strings.Builder
	for _, line := range append([]string{`Needs \usepackage{booktabs}.`, t.title, t.caption}, t.allNotes()...) {
		if line != "" {
			b.WriteString("% " + chart.Plain(line) + "\n")
		}
	}
	grid := t.texts(func(s string) string { return s })
	size, blocks := t.latexBlocks(grid)
	used := 0.0 // Lines of the page.
	for _, block := range blocks {
		kinds := ""
		for _, j := range block.columns {
			kinds += map[bool]string{false: "l", true: "r"}[t.numeric(j)]
		}
		for _, body := range block.parts(grid) {
			switch height := body.height + 1; {
			case used == 0:
				used = height
			case used+height <= latexLines:
				b.WriteString("\\par\\medskip\n")
				used += height
			default:
				b.WriteString(latexBreak)
				used = height
			}
			fmt.Fprintf(&b, "\\noindent{%s\\setlength{\\tabcolsep}{%gem}%%\n"+
				"\\begin{tabular}{@{}%s@{}}\n\\toprule\n%s\\bottomrule\n\\end{tabular}}%%\n",
				size.command, size.gap/2, kinds, body.source)
		}
	}
	return b.String()
}

// A latexPart is the inside of one tabular, which cannot break across pages.
type latexPart struct {
	source string
	height float64 // In lines.
}

func (p *latexPart) add(lines [][]string) {
	for _, cells := range lines {
		p.source += strings.Join(cells, " & ") + " \\\\\n"
	}
	p.height += float64(len(lines))
}

// parts divides the rows among tabulars that each fit a page, under the same headings.
func (b latexBlock) parts(grid [][]string) []latexPart {
	head := latexPart{height: 1} // For the rules.
	head.add(b.lines(grid[0], true))
	head.source += "\\midrule\n"
	rows := make([][][]string, len(grid)-1)
	for i := range rows {
		rows[i] = b.lines(grid[1+i], false)
	}
	spaced := slices.ContainsFunc(rows, func(lines [][]string) bool { return len(lines) > 1 })
	parts := []latexPart{head}
	for _, row := range rows {
		for lines := range slices.Chunk(row, latexLines/2) {
			p := &parts[len(parts)-1]
			switch {
			case p.height == head.height:
			case p.height+float64(len(lines)) > latexLines:
				parts = append(parts, head)
				p = &parts[len(parts)-1]
			case spaced: // Or nothing would show where a row begins.
				p.source += "\\addlinespace[0.3em]\n"
				p.height += 0.25
			}
			p.add(lines)
		}
	}
	return parts
}

// latexSymbols has a command for each character that LaTeX would act on, or
// that pdfLaTeX lacks.
var latexSymbols = func() map[rune]string {
	const (
		greek      = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ×·≤≥≈≠±√∞→"
		greekNames = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau " +
			"upsilon phi chi psi omega " +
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
