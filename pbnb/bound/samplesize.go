package bound

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A SampleSize says how many rows a new study needs, as judged from a pilot. It is
// a forecast and no guarantee.
type SampleSize struct {
	// Rows is the size at which the study's certificate reaches its target with the
	// chance Power, if the population is just like the pilot.
	Rows  int     `json:"rows"`
	Power float64 `json:"power"`
	// Fewest and Most are the same size at the two ends of a confidence interval for
	// the pilot's estimate, whose level is Level. Most is nil, and null in JSON, if
	// no number of rows would do at the worse end.
	Fewest int     `json:"fewest"`
	Most   *int    `json:"most"`
	Level  float64 `json:"level"`
	Sample string  `json:"sample,omitempty"` // Which rows are counted, in words.
}

// String gives the advice in plain words, with each size rounded up to two digits.
func (s SampleSize) String() string {
	sample := s.Sample
	if sample == "" {
		sample = "rows"
	}
	if s.Rows == 1 {
		sample = strings.Replace(sample, "rows", "row", 1)
	}
	span := fmt.Sprintf("as low as %d, or no number might be enough", setting.Roughly(s.Fewest))
	if s.Most != nil {
		span = fmt.Sprintf("from %d to %d", setting.Roughly(s.Fewest), setting.Roughly(*s.Most))
	}
	return fmt.Sprintf("If the estimate held, about %d %s would show it in %.10g%% of studies. "+
		"Given the estimate's error, the number could be %s (a %.10g%% range).",
		setting.Roughly(s.Rows), sample, 100*s.Power, span, 100*s.Level)
}

// After gives the advice to one whose study of so many rows has missed the target. If that many
// should have been enough, it says so in place of a size.
func (s SampleSize) After(rows int) string {
	if s.Rows > rows {
		return s.String()
	}
	return fmt.Sprintf("If the estimate held, this many rows would show it in at least %.10g%% of studies, "+
		"so this sample may have fallen short by chance.", 100*s.Power)
}
