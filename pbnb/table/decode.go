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

const (
	// western is taken for bytes that are not UTF-8. Any bytes fit it, so nothing
	// shows when it is wrong: Polish Łódź becomes £ódŸ. Hence it comes with a warning.
	western        = "Windows-1252"
	westernWarning = "The text is not all UTF-8, so it was read as Windows-1252. If names or labels are garbled, save the file as UTF-8, " +
		`or state its encoding, as in table.Encoding("windows-1250") or --encoding gbk. Stating windows-1252 silences this.`
)

// decode returns a file's text as UTF-8, and the name of its encoding.
func (r *reader) decode(data string) (text, name string, err error) {
	if name = r.encoding; name != "" {
		text, err = decodeAs(name, data)
	} else if text, err = cells.Text(data); !utf8.ValidString(text) {
		name = western
		text, err = decodeAs(name, text)
		r.warn(westernWarning)
	} else if name = "UTF-8"; !utf8.ValidString(data) {
		name = "UTF-16"
	}
	return strings.TrimLeft(text, "\ufeff"), name, err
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

var lookAlikes = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\r\n", "\n")

// cleanText gives one spelling to texts that look the same, in memory of its
// own. It also removes the guard that SafeText adds.
func cleanText(s string) string {
	s = norm.NFC.String(lookAlikes.Replace(cells.Trim(s)))
	if len(s) > 1 && s[0] == '\'' && !strings.HasSuffix(s, "'") && SafeText(s[1:]) == s {
		s = s[1:]
	}
	return strings.Clone(s)
}

// cleanName also puts a name that was wrapped in its cell on one line.
func cleanName(s string) string { return strings.Join(strings.Fields(cleanText(s)), " ") }
