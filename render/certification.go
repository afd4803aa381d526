package render

import (
	"cmp"
	"errors"

	"github.com/pbnb/pbnb/pbnb"
)

// certificationCard shows what new rows say about a rule and its baselines.
func certificationCard(result *pbnb.Certification) Card {
	terms, err := result.Utility().Terms()
	if err != nil {
		return Card{err: errors.New("Describe: the certification is empty: get one from Certify")}
	}
	rules := append([]pbnb.Baseline{{Name: cmp.Or(result.Name, "the rule"), Score: result.Scores.Vote}},
		result.Baselines...)
	c := Card{title: "Certified on " + count(result.Scores.Rows, "row")}
	c.note(result.Notes)
	c.add(earnings(terms, result.Sampling(), result.Scores, rules))
	c.addComparisons(result)
	c.addGuarantees(result)
	if result.Monitor != nil {
		c.add(Monitor(result))
	}
	c.warn(result.Warnings)
	return c
}
