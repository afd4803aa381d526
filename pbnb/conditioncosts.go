package pbnb

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// This file words where the payoffs come before a tree's conditions.

// payoffNotes says where the payoffs decide a case, or leave it undecided.
func payoffNotes(spec payoff.Spec, policy rule.Policy) []string {
	if policy.Blind {
		return nil
	}
	first, second := spec.Actions[0], spec.Actions[1]
	costs := [2]string{mistakeCost(spec, 0), mistakeCost(spec, 1)}
	var lines []string
	if !isPositive(costs[0]) || !isPositive(costs[1]) {
		lines = append(lines,
			fmt.Sprintf("If either cost is 0 or less, ignore the conditions and take the cheaper action, or %s on a tie.",
				cmp.Or(spec.Ties, second)))
	}
	if guard := policy.Guard; guard != nil {
		lines = append(lines, fmt.Sprintf("If the cost of %s is over %s, always %s.",
			spec.Actions[1-guard.Stay], exactly(guard.Floor), spec.Actions[guard.Stay]))
	}
	if ceilings := policy.Ceilings; ceilings != nil {
		lines = append(lines, fmt.Sprintf("Leave a case undecided if its action's cost is over %s for %s, or %s for %s.",
			exactly(ceilings[0]), first, exactly(ceilings[1]), second))
	}
	if lines == nil {
		return nil
	}
	return slices.Insert(lines, 0, fmt.Sprintf("If wrong, %s costs %s, and %s costs %s.", first, costs[0], second, costs[1]))
}

// product matches a formula that only multiplies and divides names and numbers.
var product = regexp.MustCompile(`^[\pL\pN_.]+( *[*/] *[\pL\pN_.]+)*$`)

// mistakeCost returns a formula for an action's regret under the outcome for which the other is right.
func mistakeCost(spec payoff.Spec, action int) string {
	other := 1 - action
	right, wrong := spec.Pays[other][other], spec.Pays[action][other]
	earned, earnedIsConstant := spec.Constant(other, other)
	paid, paidIsConstant := spec.Constant(action, other)
	switch {
	case earnedIsConstant && paidIsConstant:
		return exactly(earned - paid)
	case paidIsConstant && paid == 0:
		return right
	}
	operator, term := "-", "("+wrong+")"
	if size, negative := strings.CutPrefix(wrong, "-"); negative && product.MatchString(size) {
		operator, term = "+", size
	} else if product.MatchString(wrong) {
		term = wrong
	}
	switch {
	case earnedIsConstant && earned == 0:
		return strings.TrimPrefix(operator, "+") + term
	case !earnedIsConstant && !product.MatchString(right):
		right = "(" + right + ")"
	}
	return right + " " + operator + " " + term
}

// isPositive reports whether a formula is a plain, positive number.
func isPositive(formula string) bool {
	x, err := strconv.ParseFloat(formula, 64)
	return err == nil && x > 0
}
