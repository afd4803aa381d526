package xlsx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// doubts warns of the cells that do not read as they look. The library's streams
// give neither a cell's style nor its formula, so this looks at the sheet's XML.
func (b *workbook) doubts(sheet string) (warnings []string) {
	part := b.sheetXML(sheet)
	if len(b.clocks) == 0 && !bytes.Contains(part, []byte("f>")) {
		return nil
	}
	var unsaved int
	var first string
	var timed []string
	decoder := xml.NewDecoder(bytes.NewReader(part))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		var cell struct {
			Place   string    `xml:"r,attr"`
			Style   string    `xml:"s,attr"`
			Type    string    `xml:"t,attr"`
			Formula *struct{} `xml:"f"`
			Value   *string   `xml:"v"`
		}
		if start, ok := token.(xml.StartElement); !ok || start.Name.Local != "c" || decoder.DecodeElement(&cell, &start) != nil {
			continue
		}
		empty := cell.Value == nil || *cell.Value == ""
		if cell.Formula != nil && empty && (cell.Type != "str" || cell.Value == nil) { // A text may be empty.
			unsaved++
			if unsaved == 1 {
				first = cell.Place
			}
		}
		column := strings.TrimRight(cell.Place, "0123456789")
		if !empty && (cell.Type == "" || cell.Type == "n") && b.isClock(cell.Style, *cell.Value) && !slices.Contains(timed, column) {
			timed = append(timed, column)
		}
	}
	if unsaved > 0 {
		warnings = append(warnings, fmt.Sprintf("Formulas with no saved result counted as missing: %d, first in cell %.12s. "+
			"Open the workbook in a spreadsheet program and save it again.", unsaved, first))
	}
	if timed != nil {
		warnings = append(warnings, fmt.Sprintf("Times of day and durations are read in days, so 09:30 is 0.3958. "+
			"The sheet has them in column %s: multiply by 24 for hours.", setting.List(timed)))
	}
	return warnings
}

// isClock reports whether a number is shown as a time or a duration.
func (b *workbook) isClock(style, number string) bool {
	limit, ok := b.clocks[style]
	v, _ := strconv.ParseFloat(number, 64)
	return ok && v < limit
}

// sheetXML returns the part that holds a sheet, or nil.
func (b *workbook) sheetXML(name string) []byte {
	id := ""
	for _, sheet := range b.file.WorkBook.Sheets.Sheet {
		if sheet.Name == name {
			id = sheet.ID
		}
	}
	parts := map[string][]byte{}
	for key, part := range b.file.Pkg.Range {
		parts[fmt.Sprint(key)], _ = part.([]byte)
	}
	for key, part := range parts {
		var links struct {
			Relationship []struct {
				ID     string `xml:"Id,attr"`
				Target string `xml:",attr"`
			}
		}
		if path.Base(key) != "workbook.xml.rels" || xml.Unmarshal(part, &links) != nil {
			continue
		}
		for _, link := range links.Relationship {
			if target, absolute := strings.CutPrefix(link.Target, "/"); link.ID == id && absolute {
				return parts[target]
			} else if link.ID == id {
				return parts[path.Join(path.Dir(key), "..", target)]
			}
		}
	}
	return nil
}
