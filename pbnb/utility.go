package pbnb

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// UtilityBuilder states what each action earns under each outcome.
//
// A payoff is a number or a formula of columns, such as "0.01 * Time * Amount".
// It is what the action earns, so a cost is negative. State payoffs in one of
// four ways: [UtilityBuilder.Pays], [UtilityBuilder.Payoffs],
// [UtilityBuilder.Cutoff] or [UtilityBuilder.ZeroOne]. For a randomised trial, see
// [UtilityBuilder.Treatment].
type UtilityBuilder struct {
	column      string
	outcomes    [2]string
	actions     [2]string
	named       []namedPayoff
	whole       [2][2]string // All four payoffs, by action and outcome.
	wholeBy     []string     // The calls that set whole.
	maxRegret   float64
	known       []string
	also        []payoff.Action
	ties        setting.Optional[string]
	incumbent   string
	constraints []namedConstraint
	drawBy      string
	trial       payoff.Trial
	costs       []string  // Of a trial's treatments.
	typical     []float64 // The mean reward of each arm, in a rule's own rows.
	controls    []string  // Any further values of the control, in those rows.
	cautious    setting.Optional[string]
	edition     formula.Edition // That of a rule's own formulas, until one is restated.
	mistakes    []string
}

type namedPayoff struct{ action, outcome, formula string }

// Utility starts a statement of payoffs.
func Utility() UtilityBuilder { return UtilityBuilder{} }

// Outcome names the column that holds the outcome, and its two values. Letter
// case and padding do not count. An empty second stands for whichever other
// value the column holds.
func (b UtilityBuilder) Outcome(column, first, second string) UtilityBuilder {
	b.column, b.outcomes = column, [2]string{first, second}
	return b
}

// Actions names the two main actions. The first is the right one for the first
// outcome. The default is "act" and "decline".
func (b UtilityBuilder) Actions(first, second string) UtilityBuilder {
	b.actions = [2]string{first, second}
	if strings.TrimSpace(first) == "" || strings.TrimSpace(second) == "" || payoff.SameLabel(first, second) {
		b.mistakes = setting.Appended(b.mistakes, fmt.Sprintf("Actions(%q, %q): want two different names", first, second))
	}
	return b
}

// Pays states what an action earns under an outcome, as a number or a formula.
// A payoff that is left out is 0, and a later call replaces an earlier one.
func (b UtilityBuilder) Pays(action, outcome string, amount any) UtilityBuilder {
	src := b.formula(fmt.Sprintf("Pays(%q, %q, %v)", action, outcome, amount), amount)
	b.named = setting.Appended(b.named, namedPayoff{action, outcome, src})
	return b
}

// Payoffs states all four payoffs at once: those of the first action when it
// is right (a true positive) and wrong (a false positive), then those of the
// second when it is wrong (a false negative) and right (a true negative).
func (b UtilityBuilder) Payoffs(truePositive, falsePositive, falseNegative, trueNegative any) UtilityBuilder {
	call := fmt.Sprintf("Payoffs(%v, %v, %v, %v)", truePositive, falsePositive, falseNegative, trueNegative)
	whole := [2][2]string{
		{b.formula(call, truePositive), b.formula(call, falsePositive)},
		{b.formula(call, falseNegative), b.formula(call, trueNegative)},
	}
	return b.withWhole("Payoffs", whole)
}

// Cutoff states the payoffs in the terms of Pellatt and Sun: the first action
// is better when the first outcome has a probability above c(x), and b(x) is
// the sum of the two regrets. Each is a number or a formula. The first action
// then pays b·(1−c) when it is right and −b·c when it is wrong, and the second
// pays 0.
func (b UtilityBuilder) Cutoff(bOfX, cOfX any) UtilityBuilder {
	call := fmt.Sprintf("Cutoff(%v, %v)", bOfX, cOfX)
	scale, c := b.formula(call, bOfX), b.formula(call, cOfX)
	if v, err := strconv.ParseFloat(c, 64); err == nil && !(v > 0 && v < 1) {
		b.mistakes = setting.Appended(b.mistakes, call+": want b first, then a cutoff c between 0 and 1")
	}
	return b.withWhole("Cutoff", [2][2]string{{
		fmt.Sprintf("(%s) * (1 - (%s))", scale, c),
		fmt.Sprintf("-(%s) * (%s)", scale, c),
	}})
}

// ZeroOne makes either mistake pay −1, so that regret is the error rate.
func (b UtilityBuilder) ZeroOne() UtilityBuilder {
	return b.withWhole("ZeroOne", [2][2]string{{"", "-1"}, {"-1", ""}})
}

// MaxRegret declares the largest regret that a case may have, such as from a lending cap. It
// sets each of a rule's [Rule.Ceilings], which are otherwise learnt, and a fitted row above it
// is an error.
//
// Decisions that keep to no ceilings need it, if the payoffs read columns: those of a blind
// rule, of another tool, and of a cautious rule for anything but its gain. It must then hold
// for every case, seen or not, and come from outside the data.
func (b UtilityBuilder) MaxRegret(largest float64) UtilityBuilder {
	b.maxRegret = largest
	if !(largest > 0 && largest <= payoff.Largest) {
		b.mistakes = setting.Appended(b.mistakes, fmt.Sprintf("MaxRegret(%g): want a finite, positive amount", largest))
	}
	return b
}

// Known states that these columns are known when a case is decided. A column that nearly
// gives the outcome away otherwise makes certificates indicative, since it may have been
// recorded afterwards.
func (b UtilityBuilder) Known(columns ...string) UtilityBuilder {
	b.known = setting.Appended(b.known, columns...)
	return b
}

// Cautious makes a rule keep to the named action unless leaving it is worth the
// risk, and never leave it where that could lose more than the rows can vouch for.
// The gain over always taking that action is then certified from far
// fewer rows, and no case is left undecided. The price is some gain on
// the largest stakes, which shrinks as the rows grow.
func (b UtilityBuilder) Cautious(action string) UtilityBuilder {
	b.cautious = setting.Some(action)
	return b
}

// Err returns every problem with the payoffs that can be found without data.
func (b UtilityBuilder) Err() error {
	_, err := b.spec()
	return err
}

func (b UtilityBuilder) withWhole(call string, whole [2][2]string) UtilityBuilder {
	b.whole = whole
	if !slices.Contains(b.wholeBy, call) {
		b.wholeBy = setting.Appended(b.wholeBy, call)
	}
	return b
}

// formula spells a payoff as a formula, and notes a mistake if it is neither
// that nor a finite number.
func (b *UtilityBuilder) formula(call string, amount any) string {
	var x float64
	b.edition = formula.Stated
	switch v := reflect.ValueOf(amount); {
	case v.Kind() == reflect.String && strings.TrimSpace(v.String()) != "":
		return strings.TrimSpace(v.String())
	case v.CanInt():
		x = float64(v.Int())
	case v.CanUint():
		x = float64(v.Uint())
	case v.CanFloat():
		x = v.Float()
	default:
		b.mistakes = setting.Appended(b.mistakes,
			call+`: want a number or a formula such as "-0.75 * Amount"; for a payoff that needs Go code, add it to the table as a column and name that`)
		return "0.5" // Any number will do that raises no further complaint.
	}
	if !(math.Abs(x) <= payoff.Largest) {
		b.mistakes = setting.Appended(b.mistakes,
			fmt.Sprintf("%s: want a finite number, of size at most %g", call, payoff.Largest))
		return "0.5"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// spec resolves the names in the calls, in whatever order those were made.
func (b UtilityBuilder) spec() (payoff.Spec, error) {
	s := payoff.Spec{
		Column:    b.column,
		Outcomes:  b.outcomes,
		Actions:   cmp.Or(b.actions, [2]string{"act", "decline"}),
		Pays:      b.whole,
		MaxRegret: b.maxRegret,
		Known:     b.known,
		Also:      slices.Clone(b.also),
		Incumbent: b.incumbent,
		DrawBy:    b.drawBy,
		Trial:     b.trial,
		Edition:   b.edition,
	}
	p := setting.Mistakes{}
	for _, m := range b.mistakes {
		p.Add(errors.New(m))
	}
	trial := b.isTrial()
	if trial {
		p.Add(b.trialErr())
		s = b.withTrial(s)
	}
	hasOutcome := b.column != "" && strings.TrimSpace(b.outcomes[0]) != ""
	p.Check(hasOutcome || trial && b.trial.Propensity == "",
		`Utility(): name the outcome's column and values, as in Outcome("Status", "good", "bad")`)
	p.Check(!hasOutcome || !payoff.SameLabel(b.outcomes[0], b.outcomes[1]),
		"Outcome(%q, %q, %q): want two different values", b.column, b.outcomes[0], b.outcomes[1])
	ways := b.wholeBy
	if slices.ContainsFunc(b.named, func(n namedPayoff) bool { return payoff.LabelIndex(s.Names(), n.action) < len(s.Pays) }) {
		ways = setting.Appended(ways, "Pays")
	}
	p.Check(len(ways) > 0 || trial, "Utility(): state the payoffs with Pays, Payoffs, Cutoff or ZeroOne")
	p.Check(len(ways) < 2, "Utility(): %s each state the payoffs, so keep one of them", strings.Join(ways, " and "))
	for _, n := range b.named {
		a, y := payoff.LabelIndex(s.Names(), n.action), payoff.LabelIndex(s.Outcomes[:], n.outcome)
		p.Check(a >= 0, "Pays(%q, %q, …): the action comes first, and the actions are %s (set them with Actions); %s",
			n.action, n.outcome, setting.List(s.Names()), setting.Hint(n.action, s.Names()))
		p.Check(y >= 0 || !hasOutcome,
			"Pays(%q, %q, …): the outcome comes second, and the outcomes are %q and %q (set them with Outcome); %s",
			n.action, n.outcome, s.Outcomes[0], s.Outcomes[1], setting.Hint(n.outcome, s.Outcomes[:]))
		switch {
		case a < 0 || y < 0:
		case a < len(s.Pays):
			s.Pays[a][y] = n.formula
		default:
			s.Also[a-len(s.Pays)].Pays[y] = n.formula
		}
	}
	var errCautious, errTies, errConstraints error
	s.Cautious, errCautious = actionNamed(s, "Cautious", "the action to keep to", b.cautious)
	s.Ties, errTies = actionNamed(s, "Ties", "the action that a tie takes", b.ties)
	s.Constraints, errConstraints = b.resolveConstraints(s)
	_, errColumns := s.Columns()
	p.Add(errors.Join(checkActions(s), errCautious, errTies, errConstraints, s.CheckConstraints(), errColumns))
	return s, p.Err()
}

// String states the payoffs in words, one line for each action and outcome.
func (b UtilityBuilder) String() string {
	s, err := b.spec()
	if err != nil {
		return "Payoffs with mistakes:\n" + err.Error()
	}
	var lines []string
	if s.IsTrial() {
		lines = s.TrialWords()
	}
	for a := 0; a < len(s.Names()) && !s.IsTrial(); a++ {
		action := s.Names()[a]
		for y, outcome := range s.Outcomes {
			lines = append(lines, fmt.Sprintf("%s when %s is %s pays %s", action, s.Column,
				cmp.Or(outcome, "not "+s.Outcomes[0]), cmp.Or(s.Formulas()[a][y], "0")))
		}
	}
	if s.MaxRegret > 0 {
		lines = append(lines, fmt.Sprintf("the largest regret is %g", s.MaxRegret))
	}
	if s.Known != nil {
		lines = append(lines, "known when a case is decided: "+strings.Join(s.Known, ", "))
	}
	if s.Cautious != "" {
		lines = append(lines, "cautious about doing other than "+s.Cautious)
	}
	if s.Ties != "" {
		lines = append(lines, "a tie takes "+s.Ties)
	}
	for _, c := range s.Constraints {
		lines = append(lines, s.Words(c))
	}
	if s.DrawBy != "" {
		lines = append(lines, "cases that tie under a constraint are drawn by "+s.DrawBy)
	}
	if s.Incumbent != "" {
		lines = append(lines, incumbentWords(s))
	}
	return strings.Join(lines, "\n")
}

// utilityOf turns stored payoffs back into a builder.
func utilityOf(s payoff.Spec) UtilityBuilder {
	b := UtilityBuilder{
		column: s.Column, outcomes: s.Outcomes, actions: s.Actions, maxRegret: s.MaxRegret,
		known: s.Known, trial: s.Trial, edition: s.Edition, also: s.Also, incumbent: s.Incumbent, drawBy: s.DrawBy,
	}
	for _, c := range s.Constraints {
		named := namedConstraint{Constraint: c}
		if s.HasArms() && c.Action == 0 { // With no name it would be about every treatment.
			named.action = s.Actions[0]
		}
		b.constraints = append(b.constraints, named)
	}
	b.ties = setting.Optional[string]{Value: s.Ties, Set: s.Ties != ""}
	b.cautious = setting.Optional[string]{Value: s.Cautious, Set: s.Cautious != ""}
	if s.IsTrial() {
		return b.withArmsOf(s)
	}
	for a, action := range s.Actions {
		for y, outcome := range s.Outcomes {
			b.named = append(b.named, namedPayoff{action, outcome, s.Pays[a][y]})
		}
	}
	return b
}
