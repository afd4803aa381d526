package render

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// The text block of LaTeX's article class, at whichever of 10, 11 and 12 points
// leaves least room, and less a caption.
const (
	latexEms   = 32.8
	latexLines = 32.0
)

// A latexSize is a size of type with the space between columns that goes with it.
type latexSize struct {
	command string
	scale   float64 // Of its letters' widths to those of the text.
	gap     float64 // In its own ems.
}

var latexSizes = []latexSize{{`\normalsize`, 1, 1.2}, {`\small`, 0.935, 0.9}, {`\footnotesize`, 0.855, 0.6}}

// room returns how many ems some columns can share.
func (s latexSize) room(columns int) float64 { return latexEms/s.scale - s.gap*float64(columns-1) }

// romanWidths holds the widths of letters in Computer Modern, in ems, rounded up.
var romanWidths = func() map[rune]float64 {
	widths := map[rune]float64{}
	for width, letters := range map[float64]string{
		0.28: "il.,:;!'`[]|‘’", 0.31: "fj", 0.34: " -", 0.4: "rst()I", 0.45: "cez", 0.5: "0123456789ago$*/{}–?\"“”_\\",
		0.56: "bdhnpukqvxyJS", 0.69: "EFLPZ", 0.79: "wABCDGHKNOQRTUVXY&+=<>@−~^", 0.84: "m%#",
	} {
		for _, r := range letters {
			widths[r] = width
		}
	}
	return widths
}()

// latexWidth returns at least the width of a text as pdfLaTeX sets it, in ems.
func latexWidth(s string) (ems float64) {
	last := ' '
	for _, r := range s {
		switch width, known := romanWidths[r]; {
		case r == ' ' && strings.ContainsRune(".:?!)”’'\"", last): // TeX may take it for the end of a sentence.
			ems += 0.45
		case known:
			ems += width
		case strings.Contains(latexText(string(r)), "[U+"):
			ems += 6.3
		default:
			ems += 1.2
		}
		last = r
	}
	return ems
}

// A latexColumn has the widths that a column of a table could take, in ems.
type latexColumn struct {
	index   int
	least   float64 // With its text on many lines.
	roomy   float64 // With only its heading and long texts on several.
	natural float64 // With nothing broken.
}

func (t Table) latexColumns(grid [][]string) []latexColumn {
	const longWord, shortText, longText = 9, 5, 16
	columns := make([]latexColumn, len(t.header))
	for j := range columns {
		word, body := 1.0, 0.0
		for i, row := range grid {
			for w := range strings.FieldsSeq(row[j]) {
				word = max(word, min(latexWidth(w), longWord))
			}
			if i > 0 {
				body = max(body, latexWidth(row[j]))
			}
		}
		roomy := max(word, min(body, longText))
		c := latexColumn{j, max(word, min(body, shortText)), roomy, max(word, body, latexWidth(grid[0][j]))}
		if t.numeric(j) {
			c.least = roomy
		}
		columns[j] = c
	}
	return columns
}

// A latexBlock is some columns of a table that fit side by side.
type latexBlock struct {
	columns []int
	widths  []float64
}

// latexBlocks returns the largest size of type at which the columns fit a page.
// If none will do they go in several blocks, each of which repeats the first.
func (t Table) latexBlocks(grid [][]string) (latexSize, []latexBlock) {
	columns := t.latexColumns(grid)
	total := func(columns []latexColumn, width func(latexColumn) float64) (sum float64) {
		for _, c := range columns {
			sum += width(c)
		}
		return sum
	}
	var size latexSize
	for _, size = range latexSizes {
		if total(columns, func(c latexColumn) float64 { return c.roomy }) <= size.room(len(columns)) {
			break
		}
	}
	var blocks []latexBlock
	for rest := columns[1:]; len(rest) > 0 || blocks == nil; {
		block := func(n int) []latexColumn { return slices.Concat(columns[:1], rest[:n]) }
		n := len(rest)
		for n > 1 && total(block(n), func(c latexColumn) float64 { return c.least }) > size.room(1+n) {
			n--
		}
		// A heading that recurs, such as "s.e.", belongs with the column before it.
		if n > 1 && n < len(rest) && slices.Index(t.header, t.header[rest[n].index]) < rest[n].index {
			n--
		}
		blocks = append(blocks, shareOut(block(n), size.room(1+n)))
		rest = rest[n:]
	}
	return size, blocks
}

// shareOut gives the columns the room, first up to their roomy widths and then
// up to their natural ones. The narrowest are served first.
func shareOut(columns []latexColumn, room float64) latexBlock {
	var b latexBlock
	for _, c := range columns {
		b.columns = append(b.columns, c.index)
		b.widths = append(b.widths, c.least)
	}
	for _, natural := range []bool{false, true} {
		for level := 0.0; level < room; level += 0.25 {
			wider := slices.Clone(b.widths)
			for k, c := range columns {
				limit := c.roomy
				if natural {
					limit = c.natural
				}
				wider[k] = max(wider[k], min(level, limit))
			}
			if floats.Sum(wider) > room {
				return b
			}
			b.widths = wider
		}
	}
	return b
}

// lines returns the block's part of a row, as lines of cells in LaTeX.
func (b latexBlock) lines(row []string, heading bool) [][]string {
	var cells []string
	for _, j := range b.columns {
		cells = append(cells, row[j])
	}
	lines := broken(cells, b.widths, latexWidth, heading)
	for _, line := range lines {
		for k := range line {
			line[k] = latexText(line[k])
		}
	}
	return lines
}
