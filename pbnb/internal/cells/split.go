package cells

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Lines ends each line of a text with \n, as [Split] needs, and counts them.
// It refuses a text that passes a limit.
func Lines(text string) (string, int, error) {
	// A file may end in the Ctrl-Z of DOS.
	text = strings.TrimRight(text, "\x1a\x00")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	count := 0
	for line := range strings.Lines(text) {
		count++
		if len(line) > MaxLineSize {
			return "", 0, fmt.Errorf("line %d is longer than the limit of %d MiB: is this a table?", count, MaxLineSize>>20)
		}
	}
	return text, count, CheckShape(int64(count-1), 1) // One line is the header.
}

// OneColumn is the separator of a file that has none. Unicode reserves it, so
// it is in no text.
const OneColumn = '\uffff'

// Split returns a stream of the rows of delimited text, like [Sheet.Next], with
// their cells trimmed. It passes over empty lines, and counts from skipped+1.
// The separator ' ' stands for any run of spaces and tabs.
func Split(text string, separator rune, skipped int) func() (Row, error) {
	if strings.ContainsRune(",;|\t", separator) && !strings.Contains(text, `"`) && !strings.Contains(text, "\r") {
		return splitPlain(text, byte(separator), skipped)
	}
	return splitQuoted(text, separator, skipped)
}

// splitPlain is [Split] for a text without quotes. It copies nothing.
func splitPlain(text string, separator byte, line int) func() (Row, error) {
	var cells []string
	return func() (Row, error) {
		written := ""
		for written == "" {
			if text == "" {
				return Row{}, io.EOF
			}
			written, text, _ = strings.Cut(text, "\n")
			line++
		}
		cells = cells[:0]
		start := 0
		for i := range len(written) {
			if written[i] == separator {
				cells = append(cells, Trim(written[start:i]))
				start = i + 1
			}
		}
		cells = append(cells, Trim(written[start:]))
		return Row{Line: line, Cells: cells}, CheckShape(1, int64(len(cells)))
	}
}

// splitQuoted is [Split] for any text.
func splitQuoted(text string, separator rune, skipped int) func() (Row, error) {
	if separator == ' ' {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	// At this size or more, encoding/csv uses the buffer as it is, and adds none.
	buffer := bufio.NewReaderSize(strings.NewReader(text), 4096+min(len(text), 2*MaxCellSize))
	r := csv.NewReader(buffer)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	// Trimming merges separators that are white space, which is wrong for tabs.
	r.TrimLeadingSpace = separator == ' ' || !unicode.IsSpace(separator)
	loose := sync.OnceValue(func() *regexp.Regexp { return looseCell(separator) })
	line := skipped + 1
	return func() (Row, error) {
		start := r.InputOffset()
		cells, err := r.Read()
		rest := strings.TrimLeft(text, "\n")
		line += len(text) - len(rest)
		text = text[r.InputOffset()-start:]
		if _, refused := errors.AsType[*csv.ParseError](err); refused {
			unread := len(text)
			if cells, text, err = splitLoosely(rest, loose()); err != nil {
				return Row{}, fmt.Errorf("line %d: %w", line, err)
			}
			// The row may end past where r stopped or, when Discard fails, before.
			if _, err := buffer.Discard(unread - len(text)); err != nil {
				buffer.Reset(strings.NewReader(text))
			}
		} else if err != nil {
			return Row{}, err
		}
		written := strings.TrimSuffix(rest[:len(rest)-len(text)], "\n")
		row := Row{Line: line, Breaks: strings.Count(written, "\n")}
		line = row.Below()
		if separator == ' ' && strings.HasPrefix(written, "# ") {
			cells = []string{written} // A remark stays in one cell.
		} else if separator == ' ' && len(cells) > 1 && cells[len(cells)-1] == "" && strings.HasSuffix(written, " ") {
			cells = cells[:len(cells)-1] // Spaces at the end open no further cell.
		}
		for j, cell := range cells {
			cells[j] = Trim(cell)
		}
		row.Cells = cells
		return row, CheckShape(1, int64(len(cells)))
	}
}

// looseCell matches a cell and its separator in the rows whose quotes
// encoding/csv refuses, though real files have them. Its LazyQuotes is no help:
// with that, a quote left open would swallow the rows below in silence.
func looseCell(separator rune) *regexp.Regexp {
	signs := strings.NewReplacer("SEP", fmt.Sprintf(`\x{%x}`, separator), "PAD", fmt.Sprintf(`[^\S\n\x{%x}]*`, separator))
	return regexp.MustCompile(signs.Replace(`^PAD(?:` +
		`=?"((?:[^"]|"")*)"PAD|` + // Padded quotes, or the ="007" that makes Excel keep zeros.
		`=?"((?:\\"|[^"])*)"PAD|` + // R's \" for a quote within a cell.
		`((?:"[^"\n]*"|[^"\sSEP])[^\nSEP]*|)` + // As in: "Big" Joe, or: 5" nail.
		`)(SEP|\n|$)`))
}

// splitLoosely returns the first row of a text, and what follows it.
func splitLoosely(text string, cell *regexp.Regexp) (cells []string, rest string, err error) {
	for len(cells) <= MaxColumns {
		// An open quote may run to the end of the file, far past the limit on a cell.
		m := cell.FindStringSubmatch(text[:min(len(text), 2*MaxCellSize)])
		if m == nil {
			start, _, _ := strings.Cut(text, "\n")
			return nil, "", fmt.Errorf(`the quote that opens %.30q is never closed: close it, and write a quote within a cell as ""`, start)
		}
		cells = append(cells, strings.ReplaceAll(m[1], `""`, `"`)+strings.ReplaceAll(m[2], `\"`, `"`)+m[3])
		text = text[len(m[0]):]
		if m[4] == "" || m[4] == "\n" {
			break
		} else if m[4] == " " {
			text = strings.TrimLeft(text, " ")
		}
	}
	return cells, text, nil
}

// IsPadding reports whether c is invisible at the edge of a cell.
func IsPadding(c rune) bool {
	return unicode.IsSpace(c) || c == 0 || c == '\ufeff' || c == '\u200b' || c == '\u200e' || c == '\u200f'
}

// LookAlikes pairs some texts with the plain ones for which they pass.
var LookAlikes = []string{"\u00a0", " ", "\u202f", " ", "\r\n", "\n"}

var lookAlikes = strings.NewReplacer(LookAlikes...)

// Tidy trims a cell, and replaces its look-alikes.
func Tidy(s string) string { return lookAlikes.Replace(Trim(s)) }

// Trim removes what nobody sees around a cell.
func Trim(s string) string {
	if s != "" && s[0]-'!' < 94 && s[len(s)-1]-'!' < 94 { // Both ends are visible ASCII.
		return s
	}
	return strings.TrimFunc(s, IsPadding)
}
