package table

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// pandas writes True where Excel writes TRUE, and either turns 02 into 2. So a recipe
// keeps the usual spelling of a column's levels, and gives it to new rows before
// anything compares them.

const mostUsualLevels = 200

// levelKey is the same for levels that differ only in letter case, or in how they
// spell one number.
func levelKey(level string) string {
	const exactDigits = 15
	if v, err := strconv.ParseFloat(level, 64); err == nil && len(level) <= exactDigits {
		return formatNumber(v)
	}
	return strings.ToLower(level)
}

// usualLevels returns the commonest levels. It leaves out those that share a key,
// since the column tells them apart, and those seen once, which may be names.
func (c *Column) usualLevels() []string {
	if c.kind != Category || c.origin != nil && c.origin.Dates != "" {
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
		spellings[levelKey(level)]++
	}
	maps.DeleteFunc(counts, func(level string, count int) bool {
		return count < 2 || spellings[levelKey(level)] > 1 || !utf8.ValidString(level)
	})
	levels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return levels[:min(len(levels), mostUsualLevels)]
}

// respelt returns the column with its levels spelt like the usual ones.
func (c *Column) respelt(usual []string) *Column {
	unusual := func(level string) bool { return !slices.Contains(usual, level) }
	if c.kind != Category || usual == nil || !slices.ContainsFunc(c.labels.levels, unusual) {
		return c
	}
	known := map[string]string{}
	for _, level := range usual {
		known[levelKey(level)] = level
	}
	spell := func(level string) string { return cmp.Or(known[levelKey(level)], level) }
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
