package export

import (
	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Check returns a query on the table cases. It adds the place, from 1, of the first formula whose value
// differs in any bit from that in its column of answers, or else 0. An infinite answer is given as ±1e149.
func Check(engine string, t *table.Table, formulas, answers []string) (string, error) {
	recipe, err := t.Recipe(t.Names()...)
	if err != nil {
		return "", err
	}
	x := newExporter(dialects[engine], &rule.Rule{}, recipe.Steps())
	var wrong []when
	for k, text := range formulas {
		got := x.formula(payoff.Formula{Text: text, Edition: formula.Accepted}, x.named)
		got = x.let(x.f("CASE %[1]s WHEN %[2]s THEN %[3]s WHEN %[4]s THEN %[5]s ELSE %[1]s END", got, infinity, 1e149, -infinity, -1e149))
		want := x.let(x.input(answers[k]))
		wrong = append(wrong, when{x.f("NOT COALESCE(%[1]s = %[2]s, %[1]s IS NULL AND %[2]s IS NULL)", got, want), x.f("%s", k+1)})
	}
	return x.statement(x.cases(wrong, x.f("0")), "cases", "0 AS decision, "+x.frame().chosen+` AS "action"`), x.err
}
