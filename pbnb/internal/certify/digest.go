package certify

import (
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/suspect"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file hashes rows, so that equal ones can be found.

// A likeness says which cells count as equal, by giving each the form that is hashed.
type likeness struct {
	number func(float64) float64
	levels func(*table.Column) []string // One for each of the column's own.
}

var (
	// asWritten tells all values apart.
	asWritten = likeness{unrounded, (*table.Column).Levels}
	// asLabels joins the spellings of one label. Where each has only one, it equals asWritten.
	asLabels = likeness{unrounded, commonestSpellings}
	// asRewritten overlooks what another program may do to a table that passes through it.
	asRewritten = likeness{singlePrecision, foldedLevels}
)

func unrounded(x float64) float64 { return x }

// singlePrecision rounds away the digits that R's write.csv or a float32 would lose. A whole
// number may be an ID, whose last digits matter.
func singlePrecision(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	return float64(float32(x))
}

// foldedLevels drops the letter case and the padding, as payoff.SameLabel does.
func foldedLevels(c *table.Column) []string {
	levels := c.Levels()
	for code, level := range levels {
		levels[code] = strings.ToLower(strings.TrimSpace(level))
	}
	return levels
}

// commonestSpellings spells each level as most of the rows with that label do.
func commonestSpellings(c *table.Column) []string {
	levels, labels := c.Levels(), foldedLevels(c)
	counts := make([]int, len(levels))
	for i := range c.Len() {
		if !c.IsMissing(i) {
			counts[c.Code(i)]++
		}
	}
	commonest := map[string]int{}
	for code, label := range labels {
		best, met := commonest[label]
		if !met || counts[code] > counts[best] {
			commonest[label] = code
		}
	}
	spellings := make([]string, len(levels))
	for code, label := range labels {
		spellings[code] = levels[commonest[label]]
	}
	return spellings
}

// rowDigests hashes each row over the given columns.
func (l likeness) rowDigests(t *table.Table, columns []string) []uint64 {
	digests := make([]uint64, t.Len())
	for _, name := range columns {
		c, _ := t.Column(name) // One that is not there is missing in every row.
		var levels []uint64
		if c.Kind() == table.Category {
			for _, level := range l.levels(c) {
				levels = append(levels, l.levelDigest(level))
			}
		}
		for i := range digests {
			cell := l.numberDigest(c.Float(i))
			if c.IsMissing(i) {
				cell = 1
			} else if levels != nil {
				cell = levels[c.Code(i)]
			}
			digests[i] = suspect.Mix(suspect.Mix(digests[i]) ^ cell)
		}
	}
	return digests
}

func (l likeness) numberDigest(x float64) uint64 {
	return math.Float64bits(l.number(x) + 0) // Adding 0 turns −0 into 0.
}

// levelDigest hashes a number alike whether or not it was read as text.
func (l likeness) levelDigest(level string) uint64 {
	if x, err := strconv.ParseFloat(level, 64); err == nil {
		return l.numberDigest(x)
	}
	h := fnv.New64a()
	_, _ = h.Write([]byte(level)) // A hash never fails to write.
	return h.Sum64()
}
