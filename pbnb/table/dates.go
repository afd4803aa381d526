package table

import "time"

// Dates returns each row's date, if the column holds dates, or numbers that spell them as 202403 does.
// Otherwise it is nil. A missing value is the zero time.
func (c *Column) Dates() []time.Time {
	c = c.orEmpty()
	form := digitsOf(c)
	if c.kind == Number && form == "" {
		return nil
	}
	line, err := newTimeline(c, form)
	if err != nil || line.len() == 0 {
		return nil
	}
	dates := make([]time.Time, c.Len())
	for i := range dates {
		if code := c.Code(i); code >= 0 {
			dates[i] = line.dates[line.places[code]]
		}
	}
	return dates
}
