package browser

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/render"
	"github.com/pbnb/pbnb/render/internal/chart"
	"github.com/pbnb/pbnb/render/internal/display"
	"github.com/pbnb/pbnb/render/internal/gallery"
)

// notebook writes a notebook with a cell that shows each value, as nb.Show does.
func notebook(t *testing.T, values []any) (path string) {
	t.Helper()
	type object = map[string]any
	var cells []object
	for i, v := range values {
		shown, _ := display.Outputs(render.Describe(v))
		if i == 1 {
			shown = append(shown, display.Script(chart.Library()))
		}
		var outputs []object
		for _, data := range shown {
			outputs = append(outputs, object{"output_type": "display_data", "metadata": object{}, "data": data})
		}
		cells = append(cells, object{"cell_type": "code", "execution_count": i + 1, "metadata": object{}, "source": "", "outputs": outputs})
	}
	data, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": object{}, "cells": cells})
	path = filepath.Join(t.TempDir(), "shown.ipynb")
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func export(t *testing.T, path string, flags ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "jupyter-nbconvert", append(flags, "--to=html", "--stdout", path)...)
	var log strings.Builder
	cmd.Stderr = &log
	page, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	// The page would fetch RequireJS, MathJax and Mermaid.
	return regexp.MustCompile(`(?s)<script[^>]* (src=|type="module").*?</script>`).ReplaceAllString(string(page), "")
}

func TestExportsHaveEveryFigureAndNoRawMarkup(t *testing.T) {
	if _, err := exec.LookPath("jupyter-nbconvert"); err != nil {
		t.Skip("jupyter-nbconvert is not on PATH, so no notebook was exported")
	}
	loans := gallery.Loans()
	values := append([]any{
		loans, render.Bounds(loans), render.Weights(loans), render.Boundary(loans, "Income", "Amount"), render.Certificates(loans),
		render.Report("A card with figures between its tables.", render.Earnings(loans), render.Sampler(loans), render.Coefficients(loans)),
		render.Warning("Two\nlines."), render.Bounds(nil),
	}, gallery.Own()...)
	var whole string
	for _, v := range values {
		whole += render.Describe(v).HTML()
	}
	figures := strings.Count(whole, `class="pbnb-picture"`)
	headings := regexp.MustCompile(`<th [^>]*>([^<]+)`).FindAllStringSubmatch(whole, -1)
	if figures < 6 || len(headings) < 20 {
		t.Fatalf("the notebook has only %d figures and %d headings", figures, len(headings))
	}
	path := notebook(t, values)

	for name, flags := range map[string][]string{"plain": nil, "sanitised": {"--sanitize-html"}} {
		t.Run(name, func(t *testing.T) {
			page := export(t, path, flags...)
			_, body, _ := strings.Cut(page, "<body")
			if got := strings.Count(body, `src="data:image/`); got != figures {
				t.Errorf("%d images, want %d", got, figures)
			}
			text := html.UnescapeString(regexp.MustCompile(`(?s)<script.*?</script>|<[^>]*>`).ReplaceAllString(body, ""))
			if raw := regexp.MustCompile(`</?[a-z]+[ >].{0,60}|base64|pbnbCharts`).FindAllString(text, 5); raw != nil {
				t.Errorf("raw markup: %q", raw)
			}
			for _, heading := range headings {
				for word := range strings.FieldsSeq(html.UnescapeString(heading[1])) { // A heading may take two lines.
					if !strings.Contains(text, word) {
						t.Errorf("no heading %q", heading[1])
					}
				}
			}

			if aligned := regexp.MustCompile(`(?m)rule +payoff per row +regret per row +share given grant\n─+\nthe rule +\d+ +\d+ +[\d.]+%$`); flags != nil && !aligned.MatchString(text) {
				t.Error("no table stands under its headings")
			}

			needBrowser(t)
			want := [4]int{figures, 0, 0, 1} // Images, live charts, headings of real tables, and copies of one sentence.
			if flags == nil {
				want = [4]int{1, figures - 1, strings.Count(whole, "<th "), 1} // The gonum plot stays an image.
			}
			p := open(t, page)
			p.expect(fmt.Sprintf(`(() => {
				const seen = tag => [...document.querySelectorAll(tag)].filter(e => e.offsetWidth > 200).length;
				const got = "[" + [seen("img"), seen(".pbnb-live:has(svg text)"), document.querySelectorAll("th").length, document.body.innerText.split("A card with").length - 1].join(" ") + "]";
				return got === "%v" ? [] : [got + ", want %[1]v"];
			})()`, want))
			p.screenshot("export-" + name)
		})
	}
}
