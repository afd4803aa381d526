package pbnb

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Verdict says in a sentence whether the certificates show that the rule beats
// the incumbent, or else always taking the same action, and keeps to any constraints.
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
	switch spec := f.core.Payoffs; {
	case len(spec.Quoted()) == 1 && spec.Incumbent == "":
		gain.Baseline = "\"" + gain.Baseline + "\""
		rivals = gain.Baseline
	case len(spec.Quoted()) != 2 || spec.Also != nil:
		rivals = gain.Baseline
	}
	if f.unmet() {
		return "Nothing is certified, since the held-out rows do not show that the rule keeps to its constraints."
	}
	switch {
	case *gain.Lower <= 0:
		return fmt.Sprintf("The certificate does not show that the %s beats %s.%s%s%s",
			subject, gain.Baseline, f.advice.after(gain, f.Bound(gain.Of).RowsNeeded), beatsControl(f.core.Payoffs, f.core.Certificates), more)
	case gain.Rigorous():
		return fmt.Sprintf("The %s is certified %s.%s", subject, beats(gain, rivals)+keeps(f.core.Payoffs), more)
	}
	return fmt.Sprintf("The %s appears to beat %s, but that certificate is only indicative.", subject, rivals)
}

// beatsControl says so if a trial's rule is certified to beat treating nobody. The best rule is often to
// treat everyone, and it cannot beat itself.
func beatsControl(spec payoff.Spec, certificates []bound.Certificate) string {
	control := spec.Baselines()[payoff.Control].Name
	for _, c := range certificates {
		if spec.IsTrial() && c.Of == bound.VoteGain && c.Baseline == control && c.Rigorous() && *c.Lower > 0 {
			return fmt.Sprintf(" It is certified %s, and the estimate of that gain is %s per row.",
				beats(c, "\""+control+"\""), setting.Amount(c.Estimate))
		}
	}
	return ""
}

// isGain reports whether a certificate is a lower limit on a gain.
func isGain(c bound.Certificate) bool {
	return (c.Of == bound.VoteGain || c.Of == bound.GibbsGain) && c.Lower != nil
}

// beats words what a rigorous, positive gain shows.
func beats(gain bound.Certificate, rivals string) string {
	if gain.Method == bound.MethodLogWealth {
		return "to have beaten " + rivals + " so far"
	}
	return "to beat " + rivals
}

// keeps words the constraints that are certified together with a gain.
func keeps(spec payoff.Spec) string {
	if spec.Constraints == nil {
		return ""
	}
	return ", and to keep to " + inWords(constraintTitles(spec))
}

// unmet reports whether the limit of some constraint's certificate lies beyond the stated one.
func (f *Fit) unmet() bool {
	for k, c := range f.core.Payoffs.Constraints {
		if f.HeldOut != nil && !certify.Shows(f.Headlines()[1+k], c) {
			return true
		}
	}
	return false
}
