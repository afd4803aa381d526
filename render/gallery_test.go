package render_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render"
	"github.com/pbnb/pbnb/render/internal/gallery"
)

type writer interface {
	Write(io.Writer, string) error
}

type figure interface {
	render.Item
	writer
	Caption() string
	Preview() []byte
}

// all returns the gallery's values of one type.
func all[T any]() []T {
	var found []T
	for _, v := range slices.Concat(gallery.Ordinary(), gallery.Extreme(), gallery.Hostile()) {
		if item, ok := render.Describe(v).(T); ok {
			found = append(found, item)
		}
	}
	return found
}

func written(t *testing.T, item writer, format string) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := item.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// svgText returns the text of an SVG, and fails unless it is well formed.
func svgText(t *testing.T, svg []byte) []string {
	t.Helper()
	var texts []string
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "g", "path", "text"}, token.Name.Local) {
				t.Errorf("the SVG has an element %s", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

func TestEveryFigureIsSmallCaptionedAndWellFormed(t *testing.T) {
	largest := 0
	for i, f := range all[figure]() {
		svg, preview := written(t, f, "svg"), f.Preview()
		svgText(t, svg)
		if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf,")) || f.Caption() == "" {
			t.Errorf("%s: has a stray number, or no caption", f)
		}
		size, err := png.DecodeConfig(bytes.NewReader(preview))
		if err != nil || size.Width != 760 || size.Height > 1400 {
			t.Errorf("%s: the preview is %+v, %v", f, size, err)
		}
		if !strings.Contains(f.HTML(), "pbnbCharts") {
			t.Errorf("%s: has no live chart", f)
		}
		largest = max(largest, len(f.HTML())+len(preview)*4/3)
		if folder := os.Getenv("PBNB_PICTURES"); folder != "" {
			_ = os.WriteFile(filepath.Join(folder, fmt.Sprintf("figure%02d.png", i)), preview, 0o600)
		}
	}
	t.Logf("the largest figure adds %d bytes to a notebook", largest)
	if largest > 500_000 {
		t.Error("that is over 500 kB")
	}
}

func TestHostileNamesSurviveInSVGMarkdownAndCSV(t *testing.T) {
	var texts, cells []string
	for _, v := range gallery.Hostile() {
		switch item := v.(type) {
		case figure:
			texts = append(texts, svgText(t, written(t, item, "svg"))...)
		case render.Table:
			records, err := csv.NewReader(bytes.NewReader(written(t, item, "csv"))).ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			cells = append(cells, slices.Concat(records...)...)
			if md := written(t, item, "md"); regexp.MustCompile(`<|a_b|\{a\|b|[^\\]\$`).Match(md) {
				t.Errorf("the Markdown has live markup:\n%s", md)
			}
		}
	}
	for _, name := range []string{gallery.Script, gallery.Markup, gallery.Formula} {
		if !slices.Contains(texts, name) {
			t.Errorf("no SVG has the text %q", name)
		}
	}
	if !slices.Contains(cells, gallery.Script) || !slices.Contains(cells, "'"+gallery.Formula) || slices.ContainsFunc(cells, func(s string) bool { return strings.HasPrefix(s, "=") }) {
		t.Errorf("a CSV loses a name or holds a formula: %q", cells)
	}
}

func TestEveryTableFitsAnArticle(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not on PATH, so no table was compiled")
	}
	var letters []string // Every character up to the Cyrillic, each at the start of a row.
	for r := rune(1); r < 0x420; r++ {
		letters = append(letters, string(r)+"x")
	}
	alphabet, err := table.New(table.Categories("letter", append(letters, "£§©°²³½¼¾–—‘’“”…€≤≥≈≠√∞→− 日本 😀")))
	if err != nil {
		t.Fatal(err)
	}
	var wide []*table.Column
	for j := range 30 {
		wide = append(wide, table.Numbers(fmt.Sprint("a_heading_of_some_length_", j), []float64{1e6 / 7, -float64(j)}))
	}
	sprawling, err := table.New(append(wide, table.Categories("text", []string{strings.Repeat("W", 300), strings.Repeat("Many words. ", 400)}))...)
	if err != nil {
		t.Fatal(err)
	}
	folder := cmp.Or(os.Getenv("PBNB_PICTURES"), t.TempDir())
	var body strings.Builder
	for i, item := range append(all[render.Table](), render.Rows(sprawling), render.Rows(alphabet)) {
		if err := item.Save(filepath.Join(folder, fmt.Sprint("table", i, ".tex"))); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&body, "\\input{table%d}\n\n\\begin{table}\\centering\\caption{In a float.}\\input{table%[1]d}\\end{table}\\clearpage\n", i)
	}
	for _, size := range []string{"10pt", "11pt", "12pt"} {
		document := `\documentclass[` + size + `]{article}\usepackage{booktabs}\begin{document}` + "\n" + body.String() + `\end{document}`
		if err := os.WriteFile(filepath.Join(folder, size+".tex"), []byte(document), 0o600); err != nil {
			t.Fatal(err)
		}
		latex := exec.Command("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "-draftmode", size+".tex")
		latex.Dir = folder
		out, err := latex.CombinedOutput()
		if faults := regexp.MustCompile(`(?m)^(!|Overfull|.*Float too large).*(\n.*){0,3}`).FindAll(out, 10); err != nil || faults != nil {
			t.Errorf("at %s: %v\n%s", size, err, bytes.Join(faults, []byte("\n")))
		}
	}
}
