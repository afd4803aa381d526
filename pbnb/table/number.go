package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
	either = point | comma
)

// A numeral is a cell read as a number. 1,234 is one under either decimal
// mark, with different values; 1,5 only with a comma; and "rent" with neither.
type numeral struct {
	withPoint, withComma float64
	valid                marks
	grouped              marks  // The readings under which it has separators of thousands.
	unit                 string // "%", a currency, a word such as "kg", or "".
}

func (n numeral) value(mark marks) float64 {
	if mark == comma {
		return n.withComma
	}
	return n.withPoint
}

func (n numeral) ambiguous() bool { return n.valid == either && n.withPoint != n.withComma }

// isNumber reports whether a cell, seen alone, is a number.
func isNumber(cell string) bool {
	n := parseNumeral(cell)
	return n.valid != 0 && !isWordUnit(n.unit)
}

func parseNumeral(cell string) numeral {
	digits, dot := 0, -1
	plain := true
	for i := range len(cell) {
		switch c := cell[i]; {
		case c >= '0' && c <= '9':
			digits++
		case c == '.' && dot < 0:
			dot = i
		case c >= utf8.RuneSelf || c == '$':
			digits++ // It may be a full-width digit, or an accountant's zero.
			plain = false
		case c != '-' || i > 0:
			plain = false
		}
	}
	if digits == 0 || len(cell) > 400 {
		return numeral{}
	}
	// Nearly every cell is like -12.5, which needs no more thought unless
	// exactly three digits follow the point.
	if plain && (dot < 0 || len(cell)-dot != 4) {
		v, err := strconv.ParseFloat(cell, 64)
		switch {
		case err != nil:
			return numeral{}
		case dot < 0:
			return numeral{withPoint: v, withComma: v, valid: either}
		}
		return numeral{withPoint: v, valid: point}
	}
	body, negative := strings.CutPrefix(cell, "-")
	unit := ""
	if !plain {
		body, unit, negative = undress(cell)
	}
	n := numeral{unit: unit}
	for _, mark := range [...]marks{point, comma} {
		v, grouped, ok := parseDigits(body, mark, unit == "%")
		if !ok {
			continue
		}
		n.valid |= mark
		if grouped {
			n.grouped |= mark
		}
		if negative {
			v = -v
		}
		if mark == point {
			n.withPoint = v
		} else {
			n.withComma = v
		}
	}
	return n
}

var (
	signs      = strings.NewReplacer("−", "-", "–", "-", "’", "'")
	currencies = strings.Fields("USD EUR GBP CHF JPY CNY INR CAD AUD BRL SEK NOK DKK PLN CZK R$ US$ A$ C$ HK$ Rs. Rs kr. kr zł Kč")
)

// undress removes the sign and the unit from around the digits. The body is
// empty if what it finds there makes no sense.
func undress(cell string) (body, unit string, negative bool) {
	if strings.ContainsFunc(cell, func(c rune) bool { return c >= utf8.RuneSelf }) {
		if strings.ContainsFunc(cell, func(c rune) bool { return unicode.Is(unicode.No, c) }) {
			return "", "", false // Normalising would turn 10² into 102.
		}
		cell = signs.Replace(norm.NFKC.String(cell))
	}
	start := strings.IndexAny(cell, "0123456789")
	if start < 0 {
		// Excel's accounting format shows zero as "$ -".
		unit = strings.TrimSpace(strings.Trim(cell, "-"))
		if isCurrency(unit) && strings.Count(cell, "-") == 1 {
			return "0", unit, false
		}
		return "", "", false
	}
	end := strings.LastIndexAny(cell, "0123456789") + 1
	if start > 0 && (cell[start-1] == '.' || cell[start-1] == ',') && !strings.HasSuffix(cell[:start], "Rs.") {
		start--
	}
	if cell[end:] == "." && cell[0] == '+' {
		end++
	}
	before, body, after := cell[:start], cell[start:end], cell[end:]
	if before == "" && after == "" {
		return body, "", false
	}
	if before == "" && len(after) > 1 && after[0] == ' ' && !strings.ContainsFunc(after[1:], func(c rune) bool { return !unicode.IsLetter(c) }) {
		return body, after[1:], false
	}
	cut := func(s *string, sign string) (found bool) {
		head, tail, found := strings.Cut(*s, sign)
		*s = head + tail
		return found
	}
	if strings.Contains(before, "(") && strings.Contains(after, ")") { // An accountant's minus.
		negative = cut(&before, "(") && cut(&after, ")")
	} else {
		negative = cut(&before, "-") || cut(&after, "-")
	}
	if !negative {
		cut(&before, "+")
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	unit = before + after
	if before != "" && after != "" || unit != "" && unit != "%" && !isCurrency(unit) {
		return "", "", false
	}
	return body, unit, negative
}

func isCurrency(unit string) bool {
	c, size := utf8.DecodeRuneInString(unit)
	return size == len(unit) && unicode.Is(unicode.Sc, c) || slices.Contains(currencies, unit)
}

func isWordUnit(unit string) bool { return unit != "" && unit != "%" && !isCurrency(unit) }

// parseDigits reads an unsigned number with the given decimal mark.
func parseDigits(body string, mark marks, percent bool) (v float64, grouped, ok bool) {
	decimal, separators := ".", ", '"
	if mark == comma {
		decimal, separators = ",", ". '"
	}
	exponent := 0
	if at := strings.IndexAny(body, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.Atoi(body[at+1:]); err != nil || exponent < -9999 || strings.ContainsAny(body[:at], separators) {
			return 0, false, false
		}
		body = body[:at]
	}
	whole, fraction, _ := strings.Cut(body, decimal)
	if at := strings.IndexAny(whole, separators); at >= 0 {
		separator := whole[at : at+1]
		if !inThousands(whole, separator) {
			return 0, false, false
		}
		whole, grouped = strings.ReplaceAll(whole, separator, ""), true
	}
	if whole == "" && fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return 0, false, false
	}
	if percent {
		exponent -= 2 // Exact, where dividing by 100 would round twice.
	}
	v, err := strconv.ParseFloat(whole+"."+fraction+"e"+strconv.Itoa(exponent), 64)
	return v, grouped, err == nil
}

// inThousands accepts 1,234,567, and India's 12,34,567.
func inThousands(whole, separator string) bool {
	groups := strings.Split(whole, separator)
	first, last := groups[0], groups[len(groups)-1]
	if first == "" || first[0] == '0' || len(first) > 3 || len(last) != 3 {
		return false
	}
	for _, group := range groups[1 : len(groups)-1] {
		if len(group) != len(groups[1]) || len(group) != 3 && (len(group) != 2 || separator != "," || len(first) == 3) {
			return false
		}
	}
	return true
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c < '0' || c > '9' })
}

// blanks holds the spellings of a missing value that mean nothing else
// in any column. "None" and "unknown" are not among them: they can be answers.
var blanks = []string{"", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "(null)", `\N`, "?", "."}

func isMissing(cell string) bool {
	return (cell == "" || cell[0] < '0' || cell[0] > '9') && slices.Contains(blanks, cell) // Most cells are numbers.
}

var (
	noNumber  = regexp.MustCompile(`^(?:None|(?i:-+|[–—]|\.\.+|\.[a-z]|\?+|n[./]?[ad]\.?|-nan|nil|missing|unknown|#NV))$`)
	badNumber = regexp.MustCompile(`^(?i:[-+]?(inf|infinity|∞)|#(DIV/0|VALUE|REF|NUM|NULL)!|#NAME\?|##+)$`)
)

// isNoNumber recognises what stands for a missing value among numbers only.
func isNoNumber(cell string) bool { return len(cell) < 10 && noNumber.MatchString(cell) }

// isBadNumber recognises what a failed calculation leaves behind.
func isBadNumber(cell string) bool { return len(cell) < 20 && badNumber.MatchString(cell) }
