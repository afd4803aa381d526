package setting

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// This file helps a message to list names, spell amounts, and say what was probably meant.

// Nearest returns the choice most like word, if one is near enough to be a
// slip. Letter case, spaces and punctuation do not count.
func Nearest(word string, choices []string) (string, bool) {
	w := letters(word)
	best, least := "", 2+len(w)/4
	for _, choice := range choices {
		c := letters(choice)
		if d := levenshtein.ComputeDistance(string(w), string(c)); d < least && d < max(len(w), len(c)) {
			best, least = choice, d
		}
	}
	return best, best != ""
}

// Hint returns `did you mean "x"?`, or else lists the choices.
func Hint(word string, choices []string) string {
	if near, ok := Nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "there are " + List(choices)
}

// List quotes the first few of some texts.
func List(texts []string) string {
	const most = 12
	if len(texts) == 0 {
		return "none"
	}
	quoted := make([]string, min(len(texts), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", texts[i])
	}
	if len(texts) > most {
		return strings.Join(quoted, ", ") + " and " + strconv.Itoa(len(texts)-most) + " more"
	}
	return strings.Join(quoted, ", ")
}

func letters(s string) []rune {
	kept := slices.DeleteFunc([]rune(strings.ToLower(s)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return kept[:min(len(kept), 64)]
}

// Union returns each text once, in the order of first appearance.
func Union(lists ...[]string) []string {
	var texts []string
	seen := map[string]bool{}
	for _, list := range lists {
		for _, text := range list {
			if !seen[text] {
				seen[text] = true
				texts = append(texts, text)
			}
		}
	}
	return texts
}
