package render

import (
	"slices"
	"strings"

	"github.com/pbnb/pbnb/render/internal/chart"
)

func (t Table) markdown() string {
	var b strings.Builder
	if t.title != "" {
		b.WriteString("**" + markdownText(strings.TrimSpace(chart.Plain(t.title))) + "**\n\n")
	}
	grid := t.padded(markdownText)
	rule := make([]string, len(t.header))
	for j, name := range grid[0] {
		dashes := strings.Repeat("-", len([]rune(name))-1)
		rule[j] = ":" + dashes
		if t.numeric(j) {
			rule[j] = dashes + ":"
		}
	}
	for _, row := range slices.Insert(grid, 1, rule) {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	for _, line := range append([]string{t.caption}, t.allNotes()...) {
		if line != "" {
			b.WriteString("\n" + markdownText(chart.Plain(line)) + "\n")
		}
	}
	return b.String()
}

// markdownText escapes what Markdown, its HTML or its mathematics would act on.
var markdownText = strings.NewReplacer(
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`,
).Replace
