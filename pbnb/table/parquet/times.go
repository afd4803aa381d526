package parquet

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

const (
	day          = 24 * time.Hour
	durationNote = "Durations, in days."
)

func dated(text func(parquet.Value) string) kind {
	return kind{text: text, note: "Dates.", dates: true}
}

var (
	days = dated(func(v parquet.Value) string { return instant(whole(v), day) })

	// An old timestamp is nanoseconds, and then a Julian day.
	oldTimestamps = dated(func(v parquet.Value) string {
		const julian1970 = 2440588
		raw := v.Bytes()
		since1970 := int64(binary.LittleEndian.Uint32(raw[8:])) - julian1970
		return cells.FormatDate(time.Unix(since1970*86400, int64(binary.LittleEndian.Uint64(raw))).UTC())
	})

	// An interval is months, days and milliseconds.
	intervals = kind{note: "Durations, in days, with 30.44 to a month.", number: func(v parquet.Value) float64 {
		part := func(k int) float64 { return float64(binary.LittleEndian.Uint32(v.ByteArray()[4*k:])) }
		return float64(part(0)*(365.2425/12)) + part(1) + part(2)/86400_000
	}}
)

func timestamps(unit time.Duration, inUTC bool) kind {
	k := dated(func(v parquet.Value) string { return instant(v.Int64(), unit) })
	if inUTC {
		k.note = "Dates, in UTC."
	}
	return k
}

// instant spells a count of units since 1970.
func instant(count int64, unit time.Duration) string {
	if unit > time.Second {
		count, unit = count*int64(unit/time.Second), time.Second
	}
	perSecond := int64(time.Second / unit)
	return cells.FormatDate(time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC())
}

func timesOfDay(unit time.Duration) kind {
	return kind{note: "Times of day.", text: func(v parquet.Value) string {
		return time.Time{}.Add(time.Duration(whole(v)) * unit).Format("15:04:05.999999999")
	}}
}

// durations are in days, like the difference of two dates.
func durations(unit time.Duration) kind {
	perDay := float64(day / unit)
	return kind{note: durationNote, perDay: perDay, number: func(v parquet.Value) float64 { return float64(whole(v)) / perDay }}
}

var (
	// periodType parts a type like period[Q-MAR] into a unit, and the month or day that ends it.
	periodType = regexp.MustCompile(`^period\[\d*([A-Za-z]+)(?:-([A-Z]{3}))?\]$`)

	// Each unit has the names that it had before pandas 2.2, and since.
	periodMonths = map[string]int64{"M": 1, "Q": 3, "Y": 12, "A": 12}
	periodClocks = map[string]time.Duration{
		"D": day, "h": time.Hour, "H": time.Hour, "min": time.Minute, "T": time.Minute, "s": time.Second, "S": time.Second,
	}
	// The day since 1970 on which week 0 starts, by the day that ends a week.
	weekZero = map[string]int64{"SUN": -10, "MON": -9, "TUE": -8, "WED": -7, "THU": -6, "FRI": -5, "SAT": -4}
)

// periods reads pandas' counts of periods as the dates on which those start.
func periods(dtype string) (kind, error) {
	var unit, end string
	if parts := periodType.FindStringSubmatch(dtype); parts != nil {
		unit, end = parts[1], parts[2]
	}
	var start func(count int64) string
	switch {
	case periodMonths[unit] != 0:
		early := 0 // A fiscal year is named for the year in which it ends.
		if month, err := time.Parse("Jan", end); err == nil {
			early = int(time.December - month.Month())
		}
		start = func(count int64) string {
			return time.Unix(0, 0).UTC().AddDate(0, int(count*periodMonths[unit])-early, 0).Format(cells.MonthLayout)
		}
	case periodClocks[unit] != 0:
		start = func(count int64) string { return instant(count, periodClocks[unit]) }
	case unit == "W" && weekZero[end] != 0:
		start = func(count int64) string { return instant(7*count+weekZero[end], day) }
	default:
		return kind{}, fmt.Errorf("its type, %.40s, cannot be read: convert it with pandas' to_timestamp", dtype)
	}
	k := dated(func(v parquet.Value) string { return start(whole(v)) })
	k.note, k.number = "Dates, on which each "+dtype+" starts.", integers(true).number
	return k, nil
}
