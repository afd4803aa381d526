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
	earnings := Table{header: []string{"rule", "payoff per row", "regret per row", "share given " + terms.Actions[0]}}
	add := func(name string, s pbnb.Score) {
		earnings.rows = append(earnings.rows, []cell{textCell(name), numberCell(s.Payoff), numberCell(s.Regret), percentCell(s.ActionRate)})
	}
	add(cmp.Or(result.Name, "the rule"), result.Scores.Vote)
	for _, baseline := range result.Baselines {
		add(baseline.Name, baseline.Score)
	}
	for a, action := range terms.Actions {
		add("always "+action, result.Scores.Always[a])
	}
	c := Card{title: "Certified on " + count(result.Scores.Rows, "row")}
	c.add(earnings)
	c.addGuarantees(result)
	c.warn(result.Warnings)
	return c
}
