package certify

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Claim states that the mean of some quantity over the population lies beyond a limit.
// A gain, a regret and an action rate are all claims. It is plain data.
type Claim struct {
	Of       string // The quantity, such as [bound.VoteGain].
	Baseline string // What a gain is measured against.
	// Series holds the quantity's value on each row. If there are several, as for the gain
	// over the better of two rules, the quantity is the least of their means.
	Series []Series
	// AtMost is true for an upper limit. The series then holds the quantity's negative, so
	// that every method is about a lower limit.
	AtMost bool
	// Constraint, if it is set, fixes the limit beforehand.
	Constraint *payoff.Constraint
	// SharedBy is the number of claims that have an equal share of δ with this one, itself
	// included. They are those of the rules among which the same rows chose.
	SharedBy int
	Headline bool     // Whether it is among those to quote.
	Scope    string   // Which cases it counts, as in [bound.Certificate].
	Caveats  []string // The conditions that fail for this claim alone.
}

// Series is one value for each row, with what is known of it beforehand.
type Series struct {
	Values store.Floats
	Floor  Floor
	Guess  Guess
}

// Floor says that no row that could ever occur has a value below −Loss.
type Floor struct {
	Loss float64
	// NeedsCeiling is true if that rests on the largest regret, and so has its caveats.
	NeedsCeiling bool
}

// BetterConstant is the baseline of a gain over both constant rules.
const BetterConstant = "the better constant rule"

// Decisions is what a rule or a column did on the rows to certify on.
type Decisions struct {
	rule.Votes
	Scope   string  // When they leave a case undecided, from [Undecided].
	Content Content // Of the rows.
	// Policy is what is known of how they were made under the rewards' own payoffs. If
	// nothing is, it is blind.
	Policy rule.Policy
	// Guesses, if there are any, has one for the gain over each of the payoffs' baselines.
	Guesses []Guess
	// Candidates is the number of rules among which these rows chose. It may be 0 for 1.
	Candidates int
}

// Rival is another rule's decisions on the same rows.
type Rival struct {
	Name string
	rule.Votes
	Caveats []string // Why it may have seen them.
}

// Evaluate returns the guarantee of some decisions, from rows that had no part in making
// them. The sample names those rows.
//
// Its claims are, in order: the gain over each rival, the gain to quote, each constraint,
// the regret, and the gain over each constant rule that has not yet been claimed.
func (c Conditions) Evaluate(sample string, rewards payoff.Rewards, d Decisions, rivals ...Rival) Guarantee {
	e := evaluation{Conditions: c, rewards: rewards.Without(d.Undecided), decisions: d, acts: d.Acts()}
	var claims []Claim
	for _, rival := range rivals {
		claims = append(claims, e.gainOverRival(rival))
	}
	quoted, others := gainClaims(rewards.Spec, e.gainOverBaseline)
	claims = append(claims, quoted)
	for _, constraint := range rewards.Spec.Constraints() {
		claims = append(claims, e.usage(constraint))
	}
	if rewards.Spec.HasRegret() {
		claims = append(claims, e.regret())
	}
	claims = append(claims, others...)
	for k := range claims {
		claims[k].SharedBy = max(d.Candidates, 1)
		claims[k].Scope = sentences(d.Scope, claims[k].Scope, rewards.Design.Scope())
		claims[k].Caveats = slices.Concat(rewards.Design.Unbounded, claims[k].Caveats)
	}
	return Guarantee{
		Conditions: c, Claims: claims, Sample: rewards.Design.Describe(sample), Design: rewards.Design, Content: d.Content,
	}
}

// Undecided words the scope of the claims about a rule, if it may leave cases undecided.
func Undecided(r *rule.Record) string {
	if r.Policy.Ceilings == nil {
		return ""
	}
	return fmt.Sprintf("It counts 0 for a case that is left undecided because %s.",
		r.Policy.Ceilings.Describe(r.Payoffs.Actions))
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// gainClaims returns the claim on the gain over the best of the quoted baselines, and one
// for each baseline that it does not name.
func gainClaims(spec payoff.Spec, over func(baseline int) Series) (quoted Claim, others []Claim) {
	quoted = Claim{Of: bound.VoteGain, Baseline: quotedBaseline(spec), Headline: true}
	for k, baseline := range spec.Baselines() {
		series := over(k)
		if slices.Contains(spec.Quoted(), k) {
			quoted.Series = append(quoted.Series, series)
		}
		if !slices.Equal(spec.Quoted(), []int{k}) {
			others = append(others, Claim{Of: bound.VoteGain, Baseline: baseline.Name, Series: []Series{series}})
		}
	}
	return quoted, others
}

// quotedBaseline names what the gain is quoted over.
func quotedBaseline(spec payoff.Spec) string {
	if quoted := spec.Quoted(); len(quoted) == 1 {
		return spec.Baselines()[quoted[0]].Name
	}
	return BetterConstant
}

// evaluation holds what the claims are made from.
type evaluation struct {
	Conditions
	rewards   payoff.Rewards
	decisions Decisions
	acts      []float64 // 1 for the first action, and 0 for the second.
}

// gains returns what some actions earn on each row, over a rival that takes the first
// action there with the given chance.
func gains(rewards payoff.Rewards, acts []float64, rival func(row int) float64) []float64 {
	values := make([]float64, len(acts))
	for i, act := range acts {
		values[i] = (act - rival(i)) * rewards.Advantage(i)
	}
	return values
}

func (e evaluation) gainOverRival(rival Rival) Claim {
	theirs := rival.Acts()
	values := gains(e.rewards.Without(rival.Undecided), e.acts, func(i int) float64 { return theirs[i] })
	c := Claim{
		Of: bound.VoteGain, Baseline: rival.Name, Headline: true, Caveats: rival.Caveats,
		Series: []Series{{Values: values, Floor: e.ceiling()}},
	}
	if rival.Undecided != nil {
		c.Scope = "It counts 0 for a case that the baseline leaves undecided."
	}
	return c
}

func (e evaluation) gainOverBaseline(k int) Series {
	share := e.rewards.Spec.Baselines()[k].Share
	s := Series{Values: gains(e.rewards, e.acts, func(int) float64 { return share })}
	if e.decisions.Guesses != nil {
		s.Guess = e.decisions.Guesses[k]
	}
	// The baseline is a mixture of the constant rules. A row loses to one part of it at
	// most, but a tuple of a case-control sample may lose to both.
	for action, weight := range []float64{share, 1 - share} {
		if weight == 0 {
			continue
		}
		part := e.floorAgainst(action)
		s.Floor.NeedsCeiling = s.Floor.NeedsCeiling || part.NeedsCeiling
		if e.rewards.Design.CaseControl() {
			s.Floor.Loss += float64(weight * part.Loss)
		} else {
			s.Floor.Loss = max(s.Floor.Loss, weight*part.Loss)
		}
	}
	return s
}

// floorAgainst returns the floor of a step's gain over always taking one action.
func (e evaluation) floorAgainst(action int) Floor {
	own := e.decisions.Policy.Floor(e.rewards.Spec, action)
	floor := e.floor(own)
	if d := e.rewards.Design; d.CaseControl() && own.OneSided {
		// Only one outcome's part of a tuple can then lose.
		floor.Loss *= math.Abs(float64(action) - d.Stated.Prevalence)
	}
	return floor
}

// floor returns a policy's own floor, or the largest regret if it has none.
func (c Conditions) floor(own rule.Floor) Floor {
	if math.IsInf(own.Loss, 1) {
		return c.ceiling()
	}
	return Floor{Loss: own.Loss}
}

func (c Conditions) ceiling() Floor { return Floor{Loss: c.MaxRegret, NeedsCeiling: true} }

// usage claims that the decisions keep to a constraint.
func (e evaluation) usage(c payoff.Constraint) Claim {
	used := make([]float64, len(e.acts))
	for i, act := range e.acts {
		used[i] = c.Usage.Earns(act, e.rewards.First[i])
	}
	return Claim{
		Of: c.Of, AtMost: true, Constraint: &c, Headline: true,
		Series: []Series{{Values: negated(used), Floor: Floor{Loss: c.MostUsed()}}},
	}
}

func (e evaluation) regret() Claim {
	regrets := make([]float64, len(e.acts))
	for i, act := range e.acts {
		regrets[i] = min(e.rewards.Regret(i, act), e.MaxRegret) // It may have been rounded up.
	}
	return Claim{Of: bound.VoteRegret, AtMost: true, Series: []Series{{Values: negated(regrets), Floor: e.ceiling()}}}
}

func negated(values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), -1, values)
}
