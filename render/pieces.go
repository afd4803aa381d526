package render

import (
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
			all[n].HTML, all[n].Plain = all[n].HTML+piece.HTML, all[n].Plain+piece.Plain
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
			all[i].HTML, all[i].Plain = open+piece.HTML+"</div>", open+piece.Plain+"</div>"
		}
	}
	return all
}

func (f Figure) pieces() []display.Piece {
	f = f.made()
	layout := chart.Lay(f.chart)
	return []display.Piece{textPiece(heading(f.chart.Title)), {Picture: new(layout.Picture())}, textPiece(foot(f.chart.Caption, f.notes(layout)))}
}

func (t Table) pieces() []display.Piece {
	t = t.abridged()
	above, below := heading(t.title), foot(t.caption, t.allNotes())
	return []display.Piece{{HTML: above + t.grid() + below, Plain: above + preformatted(t.aligned()) + below}}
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
