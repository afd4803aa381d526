package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// pandas writes True where Excel writes TRUE, so a recipe keeps the usual spelling
// of a column's levels, and gives it to new rows before anything compares them.

const mostUsualLevels = 200

// usualLevels returns the commonest levels that have letters. It leaves out any
// that the column tells apart by case, and any seen once, which may be a name.
func (c *Column) usualLevels() []string {
	if c.kind != Category {
		return nil
	}
	counts, spellings := map[string]int{}, map[string]int{}
	rows := make([]int, len(c.labels.levels))
	for _, code := range c.labels.codes {
		if code >= 0 {
			rows[code]++
		}
	}
	for code, level := range c.labels.levels {
		counts[level] = rows[code]
		spellings[strings.ToLower(level)]++
	}
	maps.DeleteFunc(counts, func(level string, count int) bool {
		lower := strings.ToLower(level)
		return count < 2 || spellings[lower] > 1 || lower == strings.ToUpper(level) || level != strings.ToValidUTF8(level, "")
	})
	levels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return levels[:min(len(levels), mostUsualLevels)]
}

// respelt returns the column with its levels in the letter case of the usual ones.
func (c *Column) respelt(usual []string) *Column {
	if c.kind != Category || usual == nil {
		return c
	}
	known := map[string]string{}
	for _, level := range usual {
		known[strings.ToLower(level)] = level
	}
	spell := func(level string) string { return cmp.Or(known[strings.ToLower(level)], level) }
	levels := c.Levels()
	for i, level := range levels {
		levels[i] = spell(level)
	}
	if slices.Equal(levels, c.labels.levels) {
		return c
	}
	out := c.refill(nil, labels{levels, slices.Clone(c.labels.codes)})
	out.valueLabels = c.ValueLabels()
	for code, label := range out.valueLabels {
		out.valueLabels[code] = spell(label)
	}
	return out
}
