package export

// The query reads a date from its text by arithmetic. The engines' own functions differ in what they
// accept, stop at a day that does not exist, and in DuckDB need an extension for a time zone.

const millisecondsInADay = 86400_000.0

// day counts the days from 1970 to a time in ISO 8601, like formula.Day. It is NULL for any other text.
// A month is its first day, and a time without a zone is in UTC.
func (q *query) day(text expr) expr {
	text = q.let(q.f("CASE WHEN length(%[1]s) = 7 THEN %[1]s || '-01' ELSE %[1]s END", text))
	year, month, day := q.digits(text, 1, 4, 9999), q.digits(text, 6, 2, 12), q.digits(text, 9, 2, 31)
	days := q.let(q.f("%s + %s - 1", q.firstOfMonth(year, month), day))
	next := q.firstOfMonth(year, q.f("(%s + 1)", month))
	marks := q.f("substr(%[1]s, 5, 1) || substr(%[1]s, 8, 1) || substr(%[1]s, 11, 1)", text)
	sound := q.f("%s AND %s > 0 AND %s > 0 AND %s < %s", q.listed(marks, []string{"--", "-- ", "--T"}), month, day, days, next)
	return q.let(q.f("CASE WHEN %[1]s THEN (%[2]s * %[3]s + %[4]s) / %[3]s END",
		sound, days, millisecondsInADay, q.clock(q.let(q.f("substr(%s, 12)", text)))))
}

// firstOfMonth counts the days from 1970 to a month, which may be the 13th. Its years begin in March,
// so that a leap day comes last, and every five months then have 153 days.
func (q *query) firstOfMonth(year, month expr) expr {
	const daysTo1970 = 719468.0
	early := q.indicator(q.f("%s < 3", month))
	year, month = q.let(q.f("%s - %s", year, early)), q.let(q.f("%s - 3 + 12 * %s", month, early))
	return q.let(q.f("365 * %[1]s + floor(%[1]s / 4) - floor(%[1]s / 100) + floor(%[1]s / 400) + floor((153 * %[2]s + 2) / 5) - %[3]s",
		year, month, daysTo1970))
}

// clock counts the whole milliseconds from midnight in UTC to a time such as 09:30:00.5+01:00, or to none.
func (q *query) clock(text expr) expr {
	rest := q.let(q.f("ltrim(%s, '0123456789:.')", text))
	local := q.completed(q.f("substr(%[1]s, 1, length(%[1]s) - length(%[2]s))", text, rest), "00:00:00.000")
	zone := q.completed(q.f("replace(replace(replace(trim(%s), ':', ''), 'UTC', ''), 'Z', '')", rest), "+0000")

	minutes := q.let(q.f("60 * %s + %s", q.digits(local, 1, 2, 23), q.digits(local, 4, 2, 59)))
	sign := q.f("CASE substr(%s, 1, 1) WHEN '+' THEN 1 WHEN '-' THEN -1 END", zone)
	offset := q.let(q.f("%s * (60 * %s + %s)", sign, q.digits(zone, 2, 2, 24), q.digits(zone, 4, 2, 59)))
	sound := q.f("substr(%[1]s, 3, 1) || substr(%[1]s, 6, 1) || substr(%[1]s, 9, 1) = '::.' AND length(%[2]s) = 5", local, zone)
	return q.let(q.f("CASE WHEN %s THEN 60000 * (%s - %s) + 1000 * %s + %s END",
		sound, minutes, offset, q.digits(local, 7, 2, 59), q.digits(local, 10, 3, 999)))
}

// completed gives a short text the end of a pattern.
func (q *query) completed(text expr, pattern string) expr {
	return q.let(q.f("%[1]s || substr(%[2]s, length(%[1]s) + 1)", q.let(text), pattern))
}

// digits reads the number at a place in a text, counted from 1. It is NULL unless there are so many digits, up to a limit.
func (q *query) digits(text expr, place, count, limit int) expr {
	part := q.let(q.f("substr(%s, %s, %s)", text, place, count))
	number := q.let(q.f("CASE WHEN length(%[1]s) = %[2]s AND ltrim(%[1]s, '0123456789') = '' THEN CAST(%[1]s AS DOUBLE PRECISION) END", part, count))
	return q.let(q.f("CASE WHEN %[1]s <= %[2]s THEN %[1]s END", number, limit))
}
