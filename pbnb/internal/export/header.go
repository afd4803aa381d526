package export

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// header is the comment at the top of the query.
func (x *exporter) header(source string, certificates []bound.Certificate) string {
	var c comment
	c.say("A decision rule from pbnb, for %s. %s", x.title, x.advice)
	c.say("It returns the rows of %s, and adds two columns after their own:", source)
	signs := append([]int{1, -1}, make([]int, len(x.rule.Payoffs.Also))...)
	for action, name := range x.rule.Payoffs.Names() {
		c.item("decision %d, action %q", signs[action], name)
	}
	c.item("decision 0, action %q, if too much is at stake, a payoff has no value or a column cannot be read", rule.Undecided)
	if x.ordered {
		c.say("Cases that tie take turns in the order in which the engine reads them, so decide many at once. %s", x.frame().caution)
	}

	c.heading("Guarantee")
	for _, certificate := range certificates {
		c.item("%s", certificate)
	}
	if len(certificates) == 0 {
		c.item("None was certified with this rule.")
	}

	c.heading("Columns that it needs, with NULL as missing")
	listed := map[string]bool{}
	for _, step := range x.inputs {
		if !listed[step.Name] {
			c.item("%s: %s", x.name(step.Name), contents(step))
		}
		listed[step.Name] = true
	}
	if len(listed) == 0 {
		c.item("None.")
	}

	p := x.rule.Provenance
	c.heading("Provenance")
	c.item("learner: %s, with seed %d, in pbnb %s", p.Learner, p.Seed, cmp.Or(p.Version, "of an unknown version"))
	c.item("table: %s", p.Fingerprint)
	for _, s := range p.Settings {
		c.item("%s: %s", s.Name, s.Value)
	}
	return c.String()
}

// contents says what a column must hold.
func contents(step *table.Step) string {
	said := "text"
	switch {
	case step.Dates:
		said = "dates, or text such as 2024-01-31"
	case step.Labels != nil:
		said = "labels, or their codes"
	case step.Kind == table.Number:
		said = "numbers"
	}
	if step.Kind == table.Category && len(step.Levels) > 0 {
		said += fmt.Sprintf(", such as %.40q", step.Levels[0])
	}
	if step.Unit == "%" {
		said += ", with 5% as 0.05"
	} else if step.Unit != "" {
		said += fmt.Sprintf(", in %q", step.Unit)
	}
	if len(step.Missing) > 0 {
		said += fmt.Sprintf("; also missing: %q", step.Missing)
	}
	return said
}

// A comment is lines that begin with two dashes.
type comment struct{ strings.Builder }

func (c *comment) heading(text string) {
	c.WriteString("--\n")
	c.say("%s", text)
}

func (c *comment) say(format string, args ...any) {
	c.write("-- ", "-- ", fmt.Sprintf(format, args...))
}
func (c *comment) item(format string, args ...any) {
	c.write("--   ", "--     ", fmt.Sprintf(format, args...))
}

// write fills lines with words. Anything that could end a line is a space, so users' text stays in the comment.
func (c *comment) write(first, later, text string) {
	const width = 110
	line := first
	for k, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		switch {
		case k == 0:
		case len(line)+len(word) >= width:
			c.WriteString(line + "\n")
			line = later
		default:
			line += " "
		}
		line += word
	}
	c.WriteString(line + "\n")
}
