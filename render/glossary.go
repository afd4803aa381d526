package render

import (
	"regexp"
	"strings"
)

const regretMeaning = "Regret is what a decision earned less than the right one would have."

// glossary holds the terms that reach a page from results, with their meanings.
var glossary = []struct {
	term    *regexp.Regexp
	meaning string
}{
	{regexp.MustCompile(`\b[Rr]egrets?\b`), regretMeaning},
	{
		regexp.MustCompile(`\b[Uu]ndecided\b`),
		"An undecided case gets no action, since too much is at stake: someone else must decide it.",
	},
	{
		regexp.MustCompile(`\b[Cc]eilings?\b`),
		"A ceiling is the most that an action may cost on one case, against the best other action.",
	},
	{regexp.MustCompile(`\b[Tt]he incumbent\b`), "The incumbent is the rule that is in use today."},
	{
		regexp.MustCompile(`\b(least|the) precision\b`),
		"Precision is the share of the cases given the first action for which it was right.",
	},
	{
		regexp.MustCompile(`\b(least|the) recall\b`),
		"Recall is the share of the cases for which the first action was right that were given it.",
	},
	{
		regexp.MustCompile(`\b(largest|the) gap\b`),
		"A gap is the difference between two groups in the share of their cases that get the first action.",
	},
	{
		regexp.MustCompile(`\bcalibration rows?\b`),
		"Calibration rows are set aside to find the prices at which a rule keeps to its constraints. " +
			"Its score does not learn from them.",
	},
	{
		regexp.MustCompile(`\b[Rr]ungs?\b`),
		"A rung is one value of λ, which sets how strongly the data outweigh the prior; " +
			"the ladder is the rising series of them.",
	},
	{
		regexp.MustCompile(`, guided\b`),
		"“Guided” marks a class whose sampling starts from a logit fitted to the same rows, " +
			"for which the certificates are charged.",
	},
	{
		regexp.MustCompile(`, informed\b`),
		"“Informed” marks a class whose prior is centred on a logit fitted to rows set aside for that.",
	},
	{
		regexp.MustCompile(`\bLemma 1\b`),
		"Lemma 1 of Pellatt and Sun doubles the randomised rule's limit to get one for the majority vote.",
	},
	{regexp.MustCompile(`\bTheorem \d`), "The theorems are those of Pellatt and Sun."},
}

// explained returns the meanings of the terms that some texts use and do not explain.
func explained(texts ...string) []string {
	text := strings.Join(texts, "\n")
	var meanings []string
	for _, entry := range glossary {
		if entry.term.MatchString(text) && !strings.Contains(text, entry.meaning) {
			meanings = append(meanings, entry.meaning)
		}
	}
	if meanings == nil {
		return nil
	}
	return []string{strings.Join(meanings, " ")}
}
