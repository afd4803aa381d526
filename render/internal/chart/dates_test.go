package chart

import (
	"strings"
	"testing"
	"time"
)

func TestDatesGetRoundTicks(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"1963-06-01 00:00:00", "2024-12-01 00:00:00", "1970, 1980, 1990, 2000, 2010, 2020"},
		{"2023-11-15 00:00:00", "2024-11-20 00:00:00", "2024-01, 2024-04, 2024-07, 2024-10"},
		{"2024-02-27 12:00:00", "2024-03-02 00:00:00", "2024-02-28, 2024-02-29, 2024-03-01, 2024-03-02"},
		{"2024-02-27 20:10:00", "2024-02-28 04:00:00", "27 Feb 21:00, 28 Feb 00:00, 28 Feb 03:00"},
	} {
		from, _ := time.Parse(time.DateTime, c.from)
		to, _ := time.Parse(time.DateTime, c.to)
		s := newScale(Axis{Dates: true, Include: []float64{daysTo(from), daysTo(to)}})
		var labels []string
		for _, tick := range s.numberTicks(6) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, ", "); got != c.want || !strings.HasPrefix(s.label(s.lo), c.from[:10]) {
			t.Errorf("from %s to %s: the ticks are %s, and the start is %s", c.from, c.to, got, s.label(s.lo))
		}
	}
}
