package cells

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestParseAgreesWithTheStandardLayouts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range []string{
		time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04:05.000",
		"2006-01-02 15:04:05,000000", "2006-01-02 15:04", "2006-01-02  15:04", "2006-01", "2006/01/02", "2 Jan 2006 3:04 PM", "January 2, 2006",
		"2006-01-02 15:04:05-07", "2006-01-02 15:04:05.000000-07:00", "2006-01-02T15:04-0700", "2006-01-02 15:04:05 -0700",
		"2006-01-02 15:04:05 UTC", "2006-01-02 15:04:05Z", "2 Jan 2006 3:04 PM -07:00",
	} {
		for range 200 {
			zone := time.FixedZone("", 1800*(random.IntN(48)-24))
			text := time.Date(1+random.IntN(9997), 1, 1+random.IntN(365), 0, 0, random.IntN(86400), random.IntN(1e9), zone).Format(layout)
			want, err := time.Parse(layout, text)
			if got, ok := ParseDate(text); err != nil || !ok || !got.Equal(want) {
				t.Fatalf("Parse(%q) = %v, %t; want %v, %v", text, got, ok, want, err)
			}
		}
	}
}

func TestParseRefusesWhatCouldBeMisread(t *testing.T) {
	for _, text := range []string{"", "01/02/2024", "31/01/2024", "01.02.2024", "01-Feb-03", "24-01-31", "2024", "2024-02-30", "2024-01-31 25:00", "2024-01-31 10:00 EST", "2024-01-31 10:00+99", "2024.10"} {
		if got, ok := ParseDate(text); ok {
			t.Errorf("Parse(%q) = %v", text, got)
		}
	}
}
