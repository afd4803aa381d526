package table

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
)

var signedNumber = regexp.MustCompile(`^[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// SafeText returns text that a spreadsheet will not run as a formula. It puts
// an apostrophe before one that starts with = + - @, a tab or a carriage return,
// unless it is a plain number such as -1.5. [Read] takes the apostrophe off again.
func SafeText(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, cells.IsPadding))
	risky := strings.ContainsRune("=+-@＝＋－＠", first) || strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r")
	if risky && !signedNumber.MatchString(text) {
		return "'" + text
	}
	return text
}

// csvText spells a text as a cell. Unlike encoding/csv, it also quotes the other
// common separators, since a reader that has to guess might split at them.
func csvText(text string) string {
	text = SafeText(text)
	if strings.ContainsAny(text, ",;|\t\"\r\n") || text != strings.TrimSpace(text) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// WriteCSV writes the table in UTF-8, with a header and commas. Numbers keep
// every digit, texts pass through [SafeText], and a missing value is an empty cell.
func (t *Table) WriteCSV(w io.Writer) error {
	if w == nil {
		return errors.New("WriteCSV: the writer is nil")
	}
	out := bufio.NewWriter(w)
	columns := t.Columns()
	record := make([]string, len(columns))
	for i := -1; i < t.Len() && len(columns) > 0; i++ {
		for j, c := range columns {
			switch {
			case i < 0:
				record[j] = csvText(c.name)
			case c.kind == Category:
				record[j] = csvText(c.Text(i))
			default:
				record[j] = c.Text(i)
			}
		}
		if filled(record) == 0 {
			record[0] = "NA" // Readers skip a blank row.
		}
		if _, err := out.WriteString(strings.Join(record, ",") + "\n"); err != nil {
			return err
		}
	}
	return out.Flush()
}
