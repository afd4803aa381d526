package table

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// A column that was read in the step's way is not read again. A warning rules that
// short cut out, so adding one gives the slow twin.
func TestColumnsThatAgreeNeedNoSecondReading(t *testing.T) {
	cells := []string{"", "NA", "7", "01", "1.5", "1,5", "1.250", "1,250", "5%", "$3", "0", "yes", "Yes", "2024-01-31"}
	rng, agreed := rand.New(rand.NewPCG(19, 1)), 0
	draw := func(from []int, options ...Option) *Table {
		text := "a;b\n"
		for range 1 + rng.IntN(4) {
			text += cells[from[rng.IntN(len(from))]] + ";" + []string{"1", "2.5", "2,5"}[from[0]%3] + "\n"
		}
		data, _ := Parse(strings.NewReader(text), options...) // Some are ambiguous, and so nil.
		return data
	}
	for range 1200 {
		from := rng.Perm(len(cells))[:1+rng.IntN(3)]
		recipe, err := draw(from).Recipe("a")
		if err != nil {
			continue
		}
		from[0] = []int{from[0], rng.IntN(len(cells))}[rng.IntN(2)]
		later := draw(from, [][]Option{nil, {Like(recipe)}}[rng.IntN(2)]...)
		c, err := later.Column("a")
		if err != nil {
			continue
		}
		c, s := c.take([]int{rng.IntN(c.Len())}), &recipe.plan.Steps[0]
		if !s.agrees(c) {
			continue
		}
		agreed++
		doubted := *c
		doubted.warnings = []string{"is doubted."}
		slow, err := s.reread(&doubted)
		if err != nil || slow.kind != c.kind || slow.Text(0) != c.Text(0) || slow.Spelling(0) != c.Spelling(0) {
			t.Fatalf("%q is %q as it stands, and %q when read again by %+v: %v", c.Cell(0), c.Text(0), slow.Text(0), s.reading, err)
		}
	}
	if agreed < 240 {
		t.Errorf("only %d columns agreed", agreed)
	}
}
