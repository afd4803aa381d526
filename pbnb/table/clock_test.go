package table_test

import (
	"testing"
	"time"

	"github.com/pbnb/pbnb/pbnb/table"
)

// dated has a row for each of some steps from 2021 on. Its date and month are dates, t and m count
// its rows and months, and p is the same as t. Its Time is stated.
func dated(rows, months, days int, timeColumn string) *table.Table {
	var dates, firsts []string
	var t, m []float64
	for i := range rows {
		day := time.Date(2021, time.Month(1+i*months), 1+i*days, 0, 0, 0, 0, time.UTC)
		dates, firsts = append(dates, day.Format(time.DateOnly)), append(firsts, day.Format("2006-01")+"-01")
		t, m = append(t, float64(i)), append(m, float64(12*(day.Year()-2021)+int(day.Month())-1))
	}
	data := must(table.New(table.Categories("date", dates), table.Categories("month", firsts),
		table.Numbers("t", t), table.Numbers("m", m), table.Numbers("p", t)))
	return must(data.Sampled(table.Sampling{Time: timeColumn}))
}

func TestALeadIsCountedInThePresentTimes(t *testing.T) {
	led := func(data *table.Table, periods int) *table.Table { return must(data.Lead("y", "p", periods)) }
	daily := func(key string) *table.Table {
		monthly := must(led(dated(24, 1, 0, key), 1).Select(key, "y"))
		return must(dated(365, 0, 1, "date").Join(monthly, key))
	}
	months := led(dated(48, 1, 0, "month"), 6)
	for name, c := range map[string]struct {
		data        *table.Table
		time        string
		least, most int
	}{
		"as it was made":       {months, "month", 6, 6},
		"every sixth month":    {must(months.Filter("mod(t, 6) == 0")), "month", 1, 1},
		"every fourth month":   {must(months.Filter("mod(t, 4) == 0")), "month", 2, 2},
		"one gap":              {must(months.Filter("t < 9 or t > 20")), "month", 6, 6},
		"every third number":   {must(led(dated(48, 1, 0, "t"), 6).Filter("mod(t, 3) == 0")), "t", 2, 2},
		"joined to days":       {daily("month"), "date", 30, 62}, // From 1 July to the end of August.
		"joined, by the month": {daily("month"), "month", 1, 1},
		"numbered months":      {daily("m"), "t", 0, 0},
		"dates, and numbers":   {daily("month"), "t", 0, 0},
		"summarised":           {must(led(dated(365, 0, 1, "date"), 20).Summarise([]string{"month"}, "y = sum(y)")), "month", 0, 0},
	} {
		least, most := must(c.data.Column("y")).AheadIn(must(c.data.Column(c.time)))
		if least != c.least || most != c.most {
			t.Errorf("%s: it reads %d to %d periods ahead, want %d to %d", name, least, most, c.least, c.most)
		}
	}

	lagged := must(must(daily("m").Sampled(table.Sampling{Time: "t"})).Lag("x", "y", 1))
	if got := must(lagged.Column("x")).Ahead(); got != 1 {
		t.Errorf("a lag of one numbered day leaves a lead of one numbered month at %d", got)
	}
}

func TestASummaryPoolsTimesOnlyInItsOwnTable(t *testing.T) {
	days := dated(90, 0, 1, "date")
	summary := func(data *table.Table, key string) *table.Table {
		return must(must(data.Summarise([]string{key}, "s = mean(p)")).Derive("s", "2 * s"))
	}
	other := must(dated(3, 1, 0, "date").Drop("p"))
	through := must(must(other.Join(summary(days, "m"), "m")).Select("month", "s"))
	for name, c := range map[string]struct {
		joined *table.Table
		want   bool
	}{
		"joined back":       {must(days.Join(summary(days, "m"), "m")), true},
		"to fewer rows":     {must(must(days.Filter("t > 9")).Join(summary(days, "m"), "m")), true},
		"through a third":   {must(days.Join(through, "month")), true},
		"one time a group":  {must(days.Join(summary(days, "t"), "t")), false},
		"to another table":  {must(other.Join(summary(days, "m"), "m")), false},
		"with no time said": {must(days.Join(summary(must(days.Sampled(table.Sampling{})), "m"), "m")), false},
	} {
		if got := must(must(c.joined.Derive("d", "s - t")).Column("d")).PoolsTimes(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
