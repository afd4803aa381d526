package main

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file is the form "pbnb certify RULE DATA".

// checkRuleForm refuses the flags that state what a rule holds already.
func checkRuleForm(sets flagSets, operands []string) error {
	if len(operands) < 2 {
		return usageError("give RULE and DATA, or name the column of DATA to certify with --probabilities or --decisions")
	}
	for _, flag := range sets.within(columnOnly...) {
		if flag.Changed {
			return usageError(fmt.Sprintf("a saved rule has its own payoffs, policy and preparation, so it takes no --%s; "+
				"that is for a column, named with --probabilities or --decisions in place of RULE", flag.Name))
		}
	}
	return nil
}

func (f *certifyFlags) forRule(c console, operands []string) (none pbnb.CertifyBuilder, _ *table.Table, _ error) {
	rule, err := pbnb.Load(operands[0])
	if err != nil {
		return none, nil, err
	}
	f.in.recipe = rule.Recipe()
	data, err := f.in.read(c, operands[1], table.Like(rule.Recipe()))
	if err != nil {
		return none, nil, err
	}
	if data, err = withoutBlankRows(data); err != nil {
		return none, nil, err
	}
	subject, err := withOldRows(rule, c, f.fittedOn)
	if err != nil {
		return none, nil, err
	}
	request := pbnb.Certify(subject)
	if f.against != "" {
		request = request.Against(pbnb.DecisionsIn(f.against))
	}
	return request, data, nil
}

// withoutBlankRows drops the empty rows that a recipe keeps so that decisions line up.
func withoutBlankRows(t *table.Table) (*table.Table, error) {
	var rows []int
	columns := t.Columns()
	for i := range t.Len() {
		if slices.ContainsFunc(columns, func(c *table.Column) bool { return !c.IsMissing(i) }) {
			rows = append(rows, i)
		}
	}
	return t.Rows(rows)
}
