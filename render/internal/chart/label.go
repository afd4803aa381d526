package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// longestName is how many letters of a name are worth trying to fit.
const longestName = 400

// words cuts s where a line may break: after a space, and in a name such as
// "late_12m" or "LatePayments", between its parts. Joined, they give s again.
func words(s string) []string {
	var parts []string
	start := 0
	last := rune(0)
	for i, r := range s {
		if r != ' ' && (last == ' ' || strings.ContainsRune("_/", last) ||
			unicode.IsLower(last) && unicode.IsUpper(r) ||
			unicode.IsLetter(r) && strings.ContainsRune(".-", last)) {
			parts = append(parts, s[start:i])
			start = i
		}
		last = r
	}
	return append(parts, s[start:])
}

// Lines breaks s into lines of at most a width, by the given measure. It breaks
// a word only if that is too long for a line of its own.
func Lines(s string, width float64, measure func(string) float64) []string {
	fits := func(line string) bool { return measure(strings.TrimRight(line, " ")) <= width }
	var lines []string
	line := ""
	place := func(part string) {
		if line != "" && !fits(line+part) {
			lines = append(lines, strings.TrimRight(line, " "))
			line = ""
		}
		line += part
	}
	for spaced := range strings.SplitAfterSeq(s, " ") {
		if fits(spaced) {
			place(spaced)
			continue
		}
		for _, word := range words(spaced) {
			if fits(word) {
				place(word)
				continue
			}
			for _, r := range word {
				place(string(r))
			}
		}
	}
	return append(lines, strings.TrimRight(line, " "))
}

// A room is the space for a label.
type room struct {
	size, width float64 // Of the type and of a line.
	lines       int
}

// take breaks s into lines, and reports whether they are few enough.
func (r room) take(s string) (string, bool) {
	measure := func(s string) float64 { return textWidth(s, r.size) }
	if total := measure(s); total <= r.width || total > 1.2*r.width*float64(r.lines) {
		return s, total <= r.width
	}
	lines := Lines(s, r.width, measure)
	return strings.Join(lines, "\n"), len(lines) <= r.lines
}

// squeeze fits s by cutting letters out of its middle.
func (r room) squeeze(s string) string {
	runes := []rune(s)
	label, ok := r.take(s)
	for keep := min(len(runes)-1, int(r.width/4)*r.lines); !ok && keep > 0; keep-- {
		tail := keep / 3
		label, ok = r.take(string(runes[:keep-tail]) + "…" + string(runes[len(runes)-tail:]))
	}
	return label
}

// fit returns one name as a label.
func (r room) fit(name string) string { return r.fitAll([]string{name})[0] }

// fitAll returns a label for each name, such that names which differ get labels
// which differ. A name that is too long loses the words that it shares with most
// others. Where that is not enough, labels are numbered.
func (r room) fitAll(names []string) []string {
	split := make([][]string, len(names))
	shared := map[string]int{}
	for i, name := range names {
		runes := []rune(Plain(name))
		if len(runes) > longestName {
			runes = slices.Concat(runes[:longestName/2], []rune("…"), runes[len(runes)-longestName/2:])
		}
		split[i] = words(string(runes))
		for _, word := range slices.Compact(slices.Sorted(slices.Values(split[i]))) {
			shared[word]++
		}
	}
	labels := make([]string, len(names))
	owner := map[string]string{}
	clash := map[string]bool{}
	for i, name := range names {
		labels[i] = r.abridge(split[i], shared)
		if other, taken := owner[labels[i]]; taken && other != name {
			clash[labels[i]] = true
		}
		owner[labels[i]] = name
	}
	for i, name := range names {
		if clash[labels[i]] {
			number := fmt.Sprintf(" #%d", slices.Index(names, name)+1)
			rest := room{r.size, r.width - textWidth(number, r.size), r.lines}
			labels[i] = rest.abridge(split[i], shared) + number
		}
	}
	return labels
}

// abridge drops words until the rest fits: the most shared first, and among
// equals those that lie furthest inside. The last one left loses letters.
func (r room) abridge(words []string, shared map[string]int) string {
	order := make([]int, len(words))
	for i := range order {
		order[i] = i
	}
	inside := func(i int) int { return min(2*i, 4*(len(words)-1-i)+1) }
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(shared[words[b]], shared[words[a]]), cmp.Compare(inside(b), inside(a)))
	})
	dropped := make([]bool, len(words))
	text := ""
	for _, next := range order {
		var b strings.Builder
		for i, word := range words {
			if !dropped[i] {
				b.WriteString(word)
			} else if i == 0 || !dropped[i-1] {
				b.WriteString("…")
			}
		}
		text = b.String()
		if label, ok := r.take(text); ok {
			return label
		}
		dropped[next] = true
	}
	return r.squeeze(text)
}

func lineCount(labels ...string) int {
	n := 0
	for _, label := range labels {
		if label != "" {
			n = max(n, 1+strings.Count(label, "\n"))
		}
	}
	return n
}
