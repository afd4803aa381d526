package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/unicode/norm"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

func findEncoding(name string) (encoding.Encoding, error) {
	if strings.EqualFold(name, "utf-32") {
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf(`Encoding(%q): want a name such as "utf-8", "windows-1251", "gbk" or "shift_jis"`, name)
	}
	return e, nil
}

// encodingAdvice follows the advice to save a file as UTF-8.
const encodingAdvice = `or state its encoding with table.Encoding or --encoding. The usual ones are windows-1252 (Western Europe and the Americas), ` +
	`windows-1250 (Central Europe), windows-1251 (Cyrillic), gbk (Chinese), shift_jis (Japanese) and euc-kr (Korean)`

// decode returns a file's text as UTF-8.
func (r *reader) decode(data string) (string, error) {
	if r.encoding == "" {
		text, err := cells.Text(data)
		if err != nil && looksBinary(data) {
			return "", errBinary
		} else if err != nil {
			return "", fmt.Errorf("%w, %s", err, encodingAdvice)
		}
		return text, nil
	}
	text, err := decodeAs(r.encoding, strings.TrimPrefix(data, "\ufeff"))
	if before, _, found := strings.Cut(text, "\ufffd"); found {
		r.warn("Line %d has bytes that are not %s, which became \ufffd. Check the encoding.", 1+strings.Count(before, "\n"), r.encoding)
	}
	return text, err
}

// describeEncoding names the encoding of a file that has been decoded.
func (r *reader) describeEncoding(data string) string {
	switch {
	case r.encoding != "":
		return r.encoding
	case utf8.ValidString(data):
		return "UTF-8"
	}
	return "UTF-16"
}

func decodeAs(name, data string) (string, error) {
	e, err := findEncoding(name)
	if err != nil {
		return "", err
	}
	return e.NewDecoder().String(data)
}

var errBinary = errors.New("it is not text, nor a format that can be read: save the table as CSV, xlsx, Parquet or Stata dta. " +
	`If it is UTF-32, or UTF-16 without a byte-order mark, state that, as in table.Encoding("utf-32") or --encoding utf-16le`)

func looksBinary(text string) bool {
	start := text[:min(len(text), 4096)]
	controls := 0
	for _, c := range start {
		if c < '\t' || c > '\r' && c < '\x1a' {
			controls++
		}
	}
	return controls > 1+len(start)/50
}

// cleanText gives one spelling to texts that look the same, in memory of its
// own. It also removes the guard that SafeText adds.
func cleanText(s string) string {
	s = norm.NFC.String(cells.Tidy(s))
	if len(s) > 1 && s[0] == '\'' && !strings.HasSuffix(s, "'") && SafeText(s[1:]) == s {
		s = s[1:]
	}
	return strings.Clone(s)
}

// cleanName also puts a name that was wrapped in its cell on one line.
func cleanName(s string) string { return strings.Join(strings.Fields(cleanText(s)), " ") }
