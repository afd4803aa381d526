package gibbs

import (
	"fmt"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Explain states the group in words.
func (g Group) Explain() string {
	var classes []string
	if degrees := g.polynomials(); len(degrees) > 0 {
		classes = append(classes, "polynomials of degree "+setting.Arguments(degrees))
	}
	if g.Stumps.Set {
		classes = append(classes, fmt.Sprintf("%d decision stumps for each column of numbers", g.Stumps.Value))
	}
	if g.Bumps.Set {
		over := map[bool]string{false: "each column", true: "each side of every pair of columns"}[g.Pairs]
		classes = append(classes, fmt.Sprintf("linear scores with %s smooth bumps along %s of numbers",
			setting.Arguments(g.Bumps.Value), over))
	}
	threshold := "the cutoff c(x)"
	if g.Offset == rule.LogitOffset || g.Informed {
		threshold = "the log odds of the cutoff c(x)"
	} else if g.Offset == rule.NoOffset {
		threshold = "0, whatever the payoffs"
	}
	belief := fmt.Sprintf([...]string{
		Normal:  "independent and normal, with mean 0 and standard deviation %g",
		Uniform: "independent and uniform on ±%g",
		Laplace: "independent and Laplace, with mean 0 and scale %g",
	}[g.Family], g.Spread.Or(paperSpread))
	if g.Informed && g.Spread.Set {
		belief = fmt.Sprintf("learnt from the preparation rows, by a logit whose own prior has standard deviation %g",
			g.Spread.Value)
	} else if g.Informed {
		belief = "learnt from the preparation rows, by a logit whose ridge is chosen by the evidence"
	}
	if g.Constant.Set {
		belief += fmt.Sprintf("; the constant's spread is %g times that", g.Constant.Value)
	}
	lines := []string{
		"Classes: " + strings.Join(classes, ", and ") + ".",
		"A rule takes the first action when its score, from standardised predictors, exceeds " + threshold + ".",
		"Coefficients: " + belief + ".",
	}
	if g.Boosted {
		lines = append(lines, "Boosted: each class also has the score of boosted trees, "+
			"which are grown on the preparation rows.")
	}
	if g.Screened {
		lines = append(lines, "Screened: on a wide table, only the columns that help on the preparation rows get terms.")
	}
	if g.On.Set {
		lines = append(lines, "The score reads only "+strings.Join(g.On.Value, ", ")+".")
	}
	for _, t := range g.Trends {
		lines = append(lines, fmt.Sprintf("No rule's score %s as %s grows.",
			map[int]string{1: "falls", -1: "rises"}[t.Sign], t.Column))
	}
	for _, b := range g.Beliefs {
		lines = append(lines, fmt.Sprintf("One unit of %s adds %g to the score, give or take %g.", b.Column, b.Mean, b.SD))
	}
	if g.Start.Set {
		lines = append(lines, "The prior is centred on the score in column "+g.Start.Value+".")
	}
	if g.Guided {
		lines = append(lines, "Guided: the ladder starts from the same logit on all the fitted rows, "+
			"and the certificates are charged for that.")
	}
	if g.classCount() > 1 || g.Weighting == Given {
		lines = append(lines, "Class weights: "+[...]string{
			Equal:        "equal",
			ByParameters: "in proportion to the number of coefficients",
			ByComplexity: fmt.Sprintf("falling with the VC dimension, at η = %g", g.Eta),
			Given:        "in proportion to " + setting.Arguments(g.Weights),
		}[g.Weighting]+".")
	}
	return strings.Join(lines, "\n")
}
