package pbnb

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// String says in plain words what the rule earns and what is guaranteed.
// Warnings are left to the Warnings field.
func (f *Fit) String() string {
	if f.rule().inner() == nil {
		return "No fit."
	}
	spec := f.core.Payoffs
	var s strings.Builder
	fmt.Fprintf(&s, "%s: a rule that chooses between %s and %s, from %d rows. %s is %s in %d of them.\n",
		f.core.Provenance.Learner, spec.Actions[0], spec.Actions[1], f.Data.Rows, spec.Column, spec.Outcomes[0],
		f.Data.Positives)
	if sampling := f.core.Sampling; sampling.Prevalence > 0 {
		fmt.Fprintf(&s, "The figures are for a population in which it is %s in %.4g%%.\n",
			spec.Outcomes[0], 100*sampling.Prevalence)
	} else if sampling := f.Table().Sampling(); !sampling.Plain() {
		fmt.Fprintf(&s, "The rows were sampled with %s.\n", sampling)
	}
	s.WriteString(inLines(f.Notes))
	if unused := len(slices.DeleteFunc(slices.Clone(f.Roles), func(r Role) bool { return r != Unused })); unused > 0 {
		fmt.Fprintf(&s, "%d rows were not used, so that no cluster is both fitted and held out.\n", unused)
	}
	if f.Data.NoChoice > 0 {
		fmt.Fprintf(&s, "In %d rows one action is at least as good whatever happens.\n", f.Data.NoChoice)
	}
	if most := f.MostAtRisk(); most > 0 {
		fmt.Fprintf(&s, "It is cautious: it keeps to %s wherever the other action could lose more than %s.\n",
			spec.Cautious, setting.Amount(most))
	}
	fmt.Fprintf(&s, "Its decisions read %s.\n\n", listOrNone(f.Columns()))

	if f.Tree != nil {
		fmt.Fprintln(&s, f.Tree.Root.Outline(spec.Actions[0], spec.Actions[1]))
	}
	scores := f.Fitted
	if f.HeldOut != nil {
		scores = *f.HeldOut
		fmt.Fprintf(&s, "Per row, on the %d held-out rows:\n", scores.Rows)
	} else {
		fmt.Fprintf(&s, "Per row, on the %d rows it was fitted on, which flatter it:\n", scores.Rows)
	}
	regret := func(cell string) string {
		if !spec.HasRegret() {
			return ""
		}
		return cell + "\t"
	}
	w := tabwriter.NewWriter(&s, 0, 0, 3, ' ', 0)
	line := func(name string, score Score) {
		fmt.Fprintf(w, "  %s\t%s\t%s%.0f%%\n", name, setting.Amount(score.Payoff),
			regret(setting.Amount(score.Regret)), 100*score.ActionRate)
	}
	fmt.Fprintf(w, "\tpayoff\t%s%s\n", regret("regret"), spec.Actions[0])
	line("the rule", scores.Vote)
	if f.HeldOut == nil && scores.Gibbs != scores.Vote {
		line("the randomised rule", scores.Gibbs)
	}
	for _, baseline := range spec.Baselines() {
		line(baseline.Name, scores.AtRandom(baseline.Share))
	}
	_ = w.Flush() // A strings.Builder never fails.
	s.WriteString(scores.undecided())

	fmt.Fprintf(&s, "\n%s\n%s", f.Verdict(), strings.TrimSpace(f.guarantees()))
	return s.String()
}

// undecided returns a line that counts the undecided rows, if there are any.
func (s Scores) undecided() string {
	if s.Undecided == 0 {
		return ""
	}
	return fmt.Sprintf("The rule leaves %d of the %d rows undecided, since too much is at stake. Every rule earns 0 on those.\n",
		s.Undecided, s.Rows)
}

// inLines gives each sentence a line.
func inLines(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return strings.Join(sentences, "\n") + "\n"
}

// String names the rule and states its headline guarantees.
func (r *Rule) String() string {
	if r.inner() == nil {
		return "No rule."
	}
	actions := r.core.Payoffs.Actions
	return fmt.Sprintf("%s: a rule that chooses between %s and %s.\nIts decisions read %s.\n\n%s",
		r.core.Provenance.Learner, actions[0], actions[1], listOrNone(r.Columns()), strings.TrimSpace(r.guarantees()))
}

// guarantees states the headlines.
func (r *Rule) guarantees() string {
	if len(r.core.Certificates) == 0 {
		return "Nothing is guaranteed.\n"
	}
	scope := "For new rows that are like these and independent:"
	switch s := r.core.Sampling; {
	case r.Headlines()[0].Of != bound.VoteGain: // The fitted rows are taken to be independent.
	case s.Time != "":
		scope = "For the later rows that were held out, and not for the future:"
	case s.Clusters != "":
		scope = "For new clusters from the same population:"
	case !s.Plain():
		scope = "For the population that these rows stand for:"
	}
	return scope + "\n" + stated(r.Headlines())
}

// stated lists certificates in words. A caveat that they share is given once.
func stated(certificates []bound.Certificate) string {
	var s strings.Builder
	for i, c := range certificates {
		if i > 0 && !c.Rigorous() && slices.Equal(c.Caveats, certificates[i-1].Caveats) {
			c.Caveats = []string{"as above."}
		}
		fmt.Fprintf(&s, "- %s\n", c)
	}
	return s.String()
}

// Verdict says in a sentence whether the certificates show that the rule beats
// always taking the same action.
func (f *Fit) Verdict() string {
	if f.rule().inner() == nil {
		return "No fit."
	}
	const advice = "To certify the gain of the rule that decides, hold out some rows."
	headlines := f.Headlines()
	if len(headlines) == 0 && f.guarantee.Unproved != "" {
		return fmt.Sprintf("No theorem certifies the fitted rows under %s. %s", f.guarantee.Unproved, advice)
	}
	if len(headlines) == 0 || !isGain(headlines[0]) {
		return advice
	}
	gain, subject, rivals, more := headlines[0], "rule", "both constant rules", ""
	if gain.Of == bound.GibbsGain && f.Tree == nil { // A tree is its own only voter.
		subject, more = "randomised rule", " "+advice
	}
	if len(f.core.Payoffs.Quoted()) == 1 {
		gain.Baseline = "\"" + gain.Baseline + "\""
		rivals = gain.Baseline
	}
	switch {
	case *gain.Lower <= 0:
		return fmt.Sprintf("The certificate does not show that the %s beats %s.%s%s",
			subject, gain.Baseline, forecast(gain.Sample)(f.Bound(gain.Of).RowsNeeded(0)), more)
	case gain.Rigorous():
		return fmt.Sprintf("The %s is certified %s.%s", subject, beats(gain, rivals, f.core.Payoffs), more)
	}
	return fmt.Sprintf("The %s appears to beat %s, but that certificate is only indicative.", subject, rivals)
}

// isGain reports whether a certificate is a lower limit on a gain.
func isGain(c bound.Certificate) bool {
	return (c.Of == bound.VoteGain || c.Of == bound.GibbsGain) && c.Lower != nil
}

// beats words what a rigorous, positive gain shows.
func beats(gain bound.Certificate, rivals string, spec payoff.Spec) string {
	switch {
	case gain.Method == bound.MethodLogWealth:
		return "to have beaten " + rivals + " so far"
	case spec.Budget > 0:
		return "to beat " + rivals + ", and to keep to its budget"
	}
	return "to beat " + rivals
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "no column"
	}
	return strings.Join(names, ", ")
}
