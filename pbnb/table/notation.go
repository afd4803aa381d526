package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Digits around a point or a comma need not be a decimal. As numbers, the months 2024.1
// and 2024.10 would be equal, and the ticked boxes "1,3" would lie between 1 and 2.
// No cell shows that by itself, so this file looks at a whole column.

// A notation is what the marks in a column stand for.
type notation uint8

const (
	decimals     notation = iota
	dottedMonths          // 2024.9, 2024.10
	keys                  // 1.1, 1.2, 1.10
	lists                 // 1,3 and 1,2,4
	pairs                 // Lists of at most two, unless the file has decimal commas elsewhere.
)

var (
	dottedMonth = regexp.MustCompile(`^(19|20)\d\d[.,]([1-9]|1[0-2])$`)
	keyCell     = regexp.MustCompile(`^\d+([.,](0|[1-9]\d*))*$`) // No part is padded, as that of 1.05 is.
	listCell    = regexp.MustCompile(`^[1-9]\d?(,[1-9]\d?)*$`)
)

func (d *draft) findNotation() notation {
	switch {
	case d.only[point]+d.only[comma] == 0:
		return decimals
	case d.hasDottedMonths():
		return dottedMonths
	case d.decimal != 0:
		return decimals
	}
	// People write 2.2 and 2.20 for the same amount, but then there is also a 2.05 or a 3.00.
	if short, _ := d.merged(); short != "" && d.allMatch(keyCell) && d.countsPastNine() {
		return keys
	}
	if d.only[comma] > 0 && d.allMatch(listCell) {
		return d.listNotation()
	}
	return decimals
}

// countsPastNine reports whether some cell ends in a part from 10 to 20. Items are numbered
// from 1, so keys pass those on their way to 1.70, and heights in metres do not.
func (d *draft) countsPastNine() bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool {
		part := fractionOf(e.text)
		return e.role == numerical && len(part) == 2 && part >= "10" && part <= "20"
	})
}

// allMatch reports whether each cell that is a number matches the pattern.
func (d *draft) allMatch(pattern *regexp.Regexp) bool {
	return !slices.ContainsFunc(d.entries, func(e entry) bool { return e.role == numerical && !pattern.MatchString(e.text) })
}

// hasDottedMonths reports whether all cells are years with months, of which some have two
// digits. Without those they may be quarters, and as numbers they keep their order.
func (d *draft) hasDottedMonths() bool {
	return d.allMatch(dottedMonth) &&
		slices.ContainsFunc(d.entries, func(e entry) bool { return e.role == numerical && len(e.text) == len("2024.10") })
}

// lacksOctober reports whether a year of dotted months runs from January past October, and
// no year has that month. A spreadsheet that took them for numbers has written 2024.1 for both.
func (d *draft) lacksOctober() bool {
	early, late := map[string]bool{}, []string{}
	for _, e := range d.entries {
		if e.role != numerical {
			continue
		}
		switch year := e.text[:len("2024")]; fractionOf(e.text) {
		case "1":
			early[year] = true
		case "10":
			return false
		case "11", "12":
			late = append(late, year)
		}
	}
	return slices.ContainsFunc(late, func(year string) bool { return early[year] })
}

// merged returns two cells that differ only by zeros at the end of a fraction, as 1.1
// and 1.10 do, or else empty texts.
func (d *draft) merged() (short, long string) {
	if !d.padsUnevenly() {
		return "", ""
	}
	longest := map[string]string{}
	for i := range d.entries {
		e := &d.entries[i]
		// Whole numbers and halves are those that people pad by hand.
		if digits := strings.TrimRight(fractionOf(e.text), "0"); e.role != numerical || e.ambiguous() || digits == "" || digits == "5" {
			continue
		}
		if bare := strings.TrimRight(e.text, "0"); len(e.text) > max(len(bare), len(longest[bare])) {
			longest[bare] = e.text
		}
	}
	for i := range d.entries {
		text := d.entries[i].text
		if other := longest[strings.TrimRight(text, "0")]; other != "" && other != text {
			return text, other
		}
	}
	return "", ""
}

// padsUnevenly reports whether some fraction ends in a zero, and yet their widths differ.
// A program pads every fraction to one width, or none.
func (d *draft) padsUnevenly() bool {
	var padded, uneven bool
	width := 0
	for i := 0; i < len(d.entries) && !(padded && uneven); i++ {
		if fraction := fractionOf(d.entries[i].text); fraction != "" {
			padded = padded || len(fraction) > 1 && fraction[len(fraction)-1] == '0'
			uneven = uneven || width != 0 && width != len(fraction)
			width = len(fraction)
		}
	}
	return padded && uneven
}

// fractionOf returns the digits at a cell's end, if they follow a mark.
func fractionOf(cell string) string {
	at := len(cell) - 1
	for at >= 0 && cell[at] >= '0' && cell[at] <= '9' {
		at--
	}
	if at < 0 || cell[at] != '.' && cell[at] != ',' {
		return ""
	}
	return cell[at+1:]
}

// listNotation tells lists from decimals, among cells like 2 and 1,3.
func (d *draft) listNotation() notation {
	const mostChoices = 20
	ascending, possible := true, true
	lasts := map[int]bool{}
	for _, e := range d.entries {
		if e.role < word || !listCell.MatchString(e.text) {
			continue
		}
		parts := strings.Split(e.text, ",")
		if len(parts) > 2 {
			return lists
		}
		first, _ := strconv.Atoi(parts[0]) // They are digits.
		last, _ := strconv.Atoi(parts[len(parts)-1])
		possible = possible && max(first, last) <= mostChoices
		if len(parts) == 2 {
			possible = possible && first != last
			ascending = ascending && first < last
			lasts[last] = true
		}
	}
	// Where commas separate the cells, a decimal comma is the rarer reading. Elsewhere it
	// takes several lists, each in the order of the questionnaire.
	halves := len(lasts) == 1 && lasts[5]
	if possible && !halves && (d.separator == ',' || ascending && len(lasts) > 1) {
		return pairs
	}
	return decimals
}

// pairsBeside finishes a column of pairs, given the marks that the other columns show.
func (d *draft) pairsBeside(shown marks) *Column {
	if shown&comma == 0 {
		return d.column(comma)
	}
	d.notation = decimals
	c := d.column(comma)
	c.remark("", fmt.Sprintf("was read as numbers, because other columns have decimal commas, but %.40q could also be a list. "+
		"Say which with table.Decimal or --decimal, or with table.Verbatim or --verbatim.", d.firstList()))
	return c
}

func (d *draft) firstList() string {
	i := slices.IndexFunc(d.entries, func(e entry) bool { return e.role >= word && strings.Contains(e.text, ",") })
	return d.entries[i].text
}

// notationWarning says why a column that could pass for numbers was read as categories.
func (d *draft) notationWarning() string {
	const advice = "If they are numbers, state the decimal mark with table.Decimal or --decimal. " +
		"If not, table.Verbatim or --verbatim silences this."
	switch d.notation {
	case dottedMonths:
		if d.lacksOctober() {
			return "was read as months, and has a January but no October. If a program took them for numbers, " +
				"it has written 2024.10 as 2024.1: go back to the source, and write months as 2024-10."
		}
	case keys:
		short, long := d.merged()
		return fmt.Sprintf("was read as categories, because it has both %.40q and %.40q, which would be the same number. %s", short, long, advice)
	case lists, pairs:
		return fmt.Sprintf("was read as categories, because its commas look like those of lists, as in %.40q. %s", d.firstList(), advice)
	}
	return ""
}

// mergeWarning doubts a column that was read as numbers, though that loses something.
func (d *draft) mergeWarning() string {
	if d.like != nil && d.hasDottedMonths() {
		return "looks like months, but was numbers before, so 2024.10 was read as 2024.1. Write months as 2024-10, and fit again."
	}
	if short, long := d.merged(); short != "" {
		return fmt.Sprintf("has both %.40q and %.40q, which were read as the same number. "+
			"If they are different codes, read them as categories with table.Verbatim or --verbatim.", short, long)
	}
	return ""
}
