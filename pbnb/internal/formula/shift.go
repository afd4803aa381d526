package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// To a formula, lag(x, 2) is one more column, which the caller supplies with its rows already
// moved. So categories, dates and labels mean the same in a lag as anywhere else.

// MostPeriods is the furthest that one lag or lead may reach.
const MostPeriods = 1_000_000

// shiftPattern matches a whole lag or lead. Its groups are the function, the column and the periods.
const shiftPattern = `(lag|lead)\s*\(\s*(` + quotedName + `|` + plainName + `)\s*(?:,\s*(\d+)\s*)?\)`

var (
	shiftCall = regexp.MustCompile(`^` + shiftPattern + `$`)

	errShiftUsage = fmt.Errorf("lag and lead take a column and a whole number of periods from 1 to %d, as in lag(growth, 2): "+
		"to move anything else, derive a column for it first", MostPeriods)
	errShiftPlace = errors.New("lag and lead read other rows, so they can only make a column: " +
		"make one with Derive or pbnb fit --derive, and name it here")
)

// Shifts returns, for each of f.Columns, how many periods later it is read. A lag is negative.
// A column that is read at several periods is listed once for each.
func (f *Formula) Shifts() []int { return slices.Clone(f.shifts) }

// Shifted reports whether f holds a lag or a lead.
func (f *Formula) Shifted() bool {
	return slices.ContainsFunc(f.shifts, func(shift int) bool { return shift != 0 })
}

// OnlyShifts reports whether f is one lag or lead, and nothing else.
func (f *Formula) OnlyShifts() bool {
	_, alone := (&compiler{f: f, inputs: f.blankInputs()}).column(f.root)
	return alone && f.Shifted()
}

// Shift spells a column so many periods later.
func Shift(name string, periods int) string {
	if periods < 0 {
		return fmt.Sprintf("lag(%s, %d)", Quote(name), -periods)
	}
	return fmt.Sprintf("lead(%s, %d)", Quote(name), periods)
}

// placeShift is like place, for a text that shiftCall matches.
func (f *Formula) placeShift(call string) (string, error) {
	parts := shiftCall.FindStringSubmatch(call)
	periods, err := strconv.Atoi(cmp.Or(parts[3], "1"))
	if err != nil || periods < 1 || periods > MostPeriods {
		return "", errShiftUsage
	}
	if parts[1] == "lag" {
		periods = -periods
	}
	return f.place(unquote(parts[2]), periods), nil
}
