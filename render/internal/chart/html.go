package chart

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html"
	"strings"
	"sync"
)

var (
	//go:embed echarts/echarts.min.js
	echartsSource string
	//go:embed live.js
	liveSource string
)

// pictureTag opens every picture. Users' text cannot contain it, being escaped.
const pictureTag = `<div class="pbnb-picture"`

// shelf returns script for the object through which pictures and the library
// find each other. A notebook may hold outputs of several versions, so each
// version of the script has its own.
var shelf = sync.OnceValue(func() string {
	return fmt.Sprintf(`((window.pbnbCharts??={}).v%08x??={waiting:[]})`, crc32.ChecksumIEEE([]byte(liveSource)))
})

// A Picture is an image for a page, and perhaps an interactive chart to replace it.
type Picture struct {
	Alt   string
	Width float64 // In pixels.
	SVG   []byte
	PNG   func() []byte
	live  []byte // JSON for live.js, or nil.
}

// Picture returns the chart for a page.
func (l *Layout) Picture() Picture {
	p := Picture{Alt: l.chart.Description(), Width: l.width, SVG: l.svg(screenZoom, true), PNG: l.Preview}
	if !l.chart.Grey {
		// Marshal writes <, > and & as escapes, so no text can end a script. It
		// refuses NaN, and then the image stays.
		p.live, _ = json.Marshal(l.live())
	}
	return p
}

// Script returns JavaScript that asks for the interactive chart to be drawn in
// an element, or "" if there is none. That happens once [Library] has run, before
// or after. It hides the image within that element, or else the one before it.
func (p Picture) Script(element string) string {
	if p.live == nil {
		return ""
	}
	return fmt.Sprintf(`{const shelf=%s;shelf.waiting.push([%s,%s]);shelf.draw?.()}`, shelf(), element, p.live)
}

// HTML returns the image with its script. Where scripts are stripped, the image
// stays. Nothing depends on an id or a style sheet.
func (p Picture) HTML() string {
	s := fmt.Sprintf(`%s style="max-width:%.0fpx"><img alt="%s" width="%.0f" style="max-width:100%%;height:auto;margin:0" src="data:image/svg+xml;base64,%s">`,
		pictureTag, p.Width, html.EscapeString(p.Alt), p.Width, base64.StdEncoding.EncodeToString(p.SVG))
	if p.live != nil {
		s += "<script>" + p.Script("document.currentScript.parentNode") + "</script>"
	}
	return s + "</div>"
}

// NeedsLibrary reports whether a piece of HTML holds a picture.
func NeedsLibrary(fragment string) bool { return strings.Contains(fragment, pictureTag) }

// Library returns the JavaScript that brings the pictures of a page to life. It
// holds ECharts compressed, at less than half its size, and fetches nothing.
func Library() string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	// Exported notebooks load RequireJS, to which ECharts would hand itself.
	// Local exports, module and define make it hand itself to us.
	_, _ = fmt.Fprintf(w, "(function(){var exports={},module={exports:exports},define;\n%s\n;(%s)(exports,%s,%s)})()",
		echartsSource, liveSource, themes(), shelf())
	_ = w.Close() // Writing to memory cannot fail.
	return `/* ` + LibraryName + `, copyright The Apache Software Foundation, under the Apache License 2.0
(https://www.apache.org/licenses/LICENSE-2.0), and pbnb's script for it; both gzipped. */
{const shelf=` + shelf() + `;if(!shelf.loading&&window.DecompressionStream){shelf.loading=true;
new Response(new Blob([Uint8Array.from(atob("` + base64.StdEncoding.EncodeToString(packed.Bytes()) + `"),c=>c.charCodeAt(0))])
.stream().pipeThrough(new DecompressionStream("gzip"))).text().then(code=>{
const s=document.createElement("script");s.textContent=code;document.head.append(s);s.remove()})}}`
}

// LibraryName opens the text of [Library].
const LibraryName = "Apache ECharts 5.6.0"

// themes returns the colours of both themes as JSON.
func themes() []byte {
	type theme struct {
		Colors []string `json:"colors"`
		Heat   []string `json:"heat"`
		Ink    string   `json:"ink"`
		Muted  string   `json:"muted"`
		Faint  string   `json:"faint"`
		Paper  string   `json:"paper"`
		Font   string   `json:"font"`
	}
	build := func(shade func(shades) uint32) theme {
		t := theme{Font: fontStack}
		for _, s := range palette {
			t.Colors = append(t.Colors, hex(shade(s)))
		}
		for _, s := range heatSteps {
			t.Heat = append(t.Heat, hex(shade(s)))
		}
		t.Ink, t.Muted, t.Faint, t.Paper = t.Colors[Ink], t.Colors[muted], t.Colors[faint], t.Colors[paper]
		return t
	}
	data, _ := json.Marshal(map[string]theme{ // Strings always marshal.
		"light": build(func(s shades) uint32 { return s.light }),
		"dark":  build(func(s shades) uint32 { return s.dark }),
	})
	return data
}
