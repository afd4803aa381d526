package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/render/internal/chart"
	"github.com/pbnb/pbnb/render/internal/display"
)

func init() { display.Split = func(item any) []display.Piece { return gathered(item.(part)) } }

// A divisible part has pictures, or HTML that a sanitised notebook cannot show.
type divisible interface{ pieces() []display.Piece }

func piecesOf(p part) []display.Piece {
	if item, ok := p.(Item); ok && item.Err() != nil {
		if card, ok := p.(Card); !ok || card.err != nil { // A card shows its sound parts too.
			return []display.Piece{textPiece(p.HTML())}
		}
	}
	if d, ok := p.(divisible); ok {
		return d.pieces()
	}
	return []display.Piece{textPiece(p.HTML())}
}

func textPiece(html string) display.Piece { return display.Piece{HTML: html, Plain: html} }

// gathered returns a part's pieces, with those between two pictures made one.
func gathered(p part) []display.Piece {
	var all []display.Piece
	for _, piece := range piecesOf(p) {
		if n := len(all) - 1; piece.Picture == nil && n >= 0 && all[n].Picture == nil {
			all[n].HTML += piece.HTML
			all[n].Plain += piece.Plain
		} else if piece.Picture != nil || piece.HTML != "" {
			all = append(all, piece)
		}
	}
	for i, piece := range all {
		open := itemOpen
		if i < len(all)-1 { // A picture follows, and belongs to this text.
			open = withMargin("4px 0 0")
		}
		if piece.Picture == nil {
			all[i].HTML = open + piece.HTML + "</div>"
			all[i].Plain = open + piece.Plain + "</div>"
		}
	}
	return all
}

func (f Figure) pieces() []display.Piece {
	f = f.made()
	layout := chart.Lay(f.chart)
	return []display.Piece{
		textPiece(heading(f.chart.Title)),
		{Picture: new(layout.Picture())},
		textPiece(foot(f.chart.Caption, f.notes(layout))),
	}
}

func (t Table) pieces() []display.Piece {
	t = t.abridged()
	above := heading(t.title)
	below := foot(t.caption, t.allNotes())
	typed := t.eachBlock(Table.typed, "\n\n")
	return []display.Piece{
		{HTML: above + t.grids() + below, Plain: above + "<pre><code>" + escape(typed) + "</code></pre>" + below},
	}
}

// typed returns the table as aligned text for a page, whose lines would
// otherwise wrap across the columns. The longest texts wrap within theirs.
func (t Table) typed() string {
	const page, gap, narrowest = 88, 2, 8 // In letters.
	letters := func(s string) float64 { return float64(utf8.RuneCountInString(s)) }
	grid := t.texts(func(s string) string { return s })
	widths := make([]float64, len(t.header))
	least := slices.Repeat([]float64{narrowest}, len(t.header))
	for j := range widths {
		for i, row := range grid {
			widths[j] = max(widths[j], letters(row[j]))
			if i > 0 && t.cell(i-1, j).numeric {
				least[j] = max(least[j], letters(row[j]))
			}
		}
	}
	for floats.Sum(widths)+gap*float64(len(widths)-1) > page {
		spare := floats.SubTo(make([]float64, len(widths)), widths, least)
		if floats.Max(spare) <= 0 {
			break
		}
		widths[floats.MaxIdx(spare)]--
	}
	var lines []string
	for i, row := range grid {
		for _, cells := range broken(row, widths, letters, i == 0) {
			for j, text := range cells {
				padding := strings.Repeat(" ", max(0, int(widths[j]-letters(text))))
				cells[j] = text + padding
				if t.numeric(j) {
					cells[j] = padding + text
				}
			}
			lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
		}
		if i == 0 {
			lines = append(lines, strings.Repeat("─", int(floats.Sum(widths))+gap*(len(widths)-1)))
		}
	}
	return strings.Join(lines, "\n")
}

func (c Card) pieces() []display.Piece {
	all := []display.Piece{textPiece(heading(c.title))}
	for _, p := range c.shown() {
		for _, piece := range piecesOf(p) {
			if _, ok := p.(Item); ok && piece.HTML != "" {
				piece.HTML = withMargin("12px 0") + nested(piece.HTML) + "</div>"
				piece.Plain = withMargin("12px 0") + nested(piece.Plain) + "</div>"
			}
			all = append(all, piece)
		}
	}
	return all
}

func (f fold) pieces() []display.Piece {
	piece := display.Piece{HTML: nested(f.HTML()), Plain: heading(f.summary)}
	for _, inner := range piecesOf(f.content) {
		piece.Plain += inner.Plain
	}
	return []display.Piece{piece}
}
