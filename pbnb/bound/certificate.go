package bound

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// The quantities that a decision rule's certificates are about, all in payoff
// units per row.
const (
	GibbsRegret = "gibbs_regret" // Expected regret of the randomised rule.
	GibbsPayoff = "gibbs_payoff" // Expected payoff of the randomised rule.
	GibbsGain   = "gibbs_gain"   // What the randomised rule earns above a baseline.
	VoteRegret  = "vote_regret"  // Expected regret of the rule that decides.
	VoteGain    = "vote_gain"    // What that rule earns above a baseline.
)

// The shares that a constraint may limit, and that compare groups.
const (
	ActionRate = "action_rate" // Of all cases, those that get an action.
	Precision  = "precision"   // Of the cases that get the first action, those with the first outcome.
	Recall     = "recall"      // Of the cases with the first outcome, those that get the first action.
	RateGap    = "rate_gap"    // The greatest rate of the first action in any group, less the least.
	RateRatio  = "rate_ratio"  // The least such rate, over the greatest.
)

// A Certificate is a confidence limit on a quantity, with all that a reader
// needs in order to quote it. Each holds by itself: k certificates at
// confidence 1−δ hold together with probability at least 1−kδ.
type Certificate struct {
	Of         string   `json:"of"`                 // The quantity, such as [VoteGain].
	Method     string   `json:"method"`             // The inequality used.
	Baseline   string   `json:"baseline,omitempty"` // What a gain is measured against.
	Rows       int      `json:"rows"`               // How many rows it rests on.
	Sample     string   `json:"sample,omitempty"`   // Which rows those are, in words.
	Confidence float64  `json:"confidence"`         // 1−δ, for both limits together.
	Estimate   float64  `json:"estimate"`           // The quantity's mean over those rows.
	Lower      *float64 `json:"lower,omitempty"`    // Nil where there is no lower limit.
	Upper      *float64 `json:"upper,omitempty"`    // Nil where there is no upper limit.
	// Subject names the quantity in words, where Of does not say enough, such as which action a rate is of.
	Subject string `json:"subject,omitempty"`
	// Scope says in sentences which cases the quantity counts, unless that is all alike.
	Scope string `json:"scope,omitempty"`
	// Caveats lists each condition that does not hold, with its remedy.
	Caveats []string `json:"caveats,omitempty"`
}

// Rigorous reports whether every condition of the method holds, given rows
// that were sampled as the table states, by default independently. A certificate that is not
// rigorous is indicative.
func (c Certificate) Rigorous() bool { return len(c.Caveats) == 0 }

// Certified is a result that carries certificates.
type Certified interface {
	Certificates() []Certificate
}

// certificateJSON is a certificate as it is stored: its fields, and whether it
// is rigorous, so that a reader in another language need not work that out.
type certificateJSON struct {
	certificateFields
	Rigorous *bool `json:"rigorous"`
}

// certificateFields is a Certificate without its methods.
type certificateFields Certificate

// MarshalJSON writes the fields and adds "rigorous".
func (c Certificate) MarshalJSON() ([]byte, error) {
	return json.Marshal(certificateJSON{certificateFields(c), new(c.Rigorous())})
}

// UnmarshalJSON reads what MarshalJSON writes. A certificate that is marked as
// not rigorous stays so, even if its caveats have been removed.
func (c *Certificate) UnmarshalJSON(data []byte) error {
	var stored certificateJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return fmt.Errorf("reading a certificate: %w", err)
	}
	*c = Certificate(stored.certificateFields)
	if stored.Rigorous != nil && !*stored.Rigorous && c.Rigorous() {
		c.Caveats = []string{"It was stored as not rigorous, with no reason given. Compute it again."}
	}
	return nil
}

// String returns the certificate's [Certificate.Statement], and any caveats.
func (c Certificate) String() string {
	if c.Rigorous() || c.Lower == nil && c.Upper == nil {
		return c.Statement()
	}
	return c.sentence() + " Indicative only: " + strings.Join(c.Caveats, " ")
}

// Statement states the certificate in plain words, and whether it is rigorous. The limits
// are rounded outwards, so the sentence is as true as the numbers are.
func (c Certificate) Statement() string {
	switch {
	case c.Lower == nil && c.Upper == nil:
		return "No limit on " + c.subject() + "."
	case c.Rigorous():
		return c.sentence() + " Rigorous."
	}
	return c.sentence() + " Indicative only."
}

// sentence words a certificate that has a limit.
func (c Certificate) sentence() string {
	var b strings.Builder
	fmt.Fprintf(&b, "With %.10g%% confidence, %s", 100*c.Confidence, c.subject())
	if c.Method == MethodLogWealth {
		b.WriteString(", averaged over these rows and no later ones,")
	}
	b.WriteString(" ")
	switch {
	case c.Lower != nil && c.Upper != nil:
		fmt.Fprintf(&b, "is between %s and %s", rounded(*c.Lower, math.Floor), rounded(*c.Upper, math.Ceil))
	case c.Lower != nil:
		fmt.Fprintf(&b, "is at least %s", rounded(*c.Lower, math.Floor))
	default:
		fmt.Fprintf(&b, "is at most %s", rounded(*c.Upper, math.Ceil))
	}
	fmt.Fprintf(&b, " (%s; estimate %s; n = %d", c.Method, rounded(c.Estimate, math.Round), c.Rows)
	if c.Sample != "" {
		b.WriteString(", " + c.Sample)
	}
	return strings.TrimSpace(b.String() + "). " + c.Scope)
}

func (c Certificate) subject() string {
	if c.Subject != "" {
		return c.Subject
	}
	switch c.Of {
	case GibbsRegret:
		return "the randomised rule's expected regret per row"
	case GibbsPayoff:
		return "the randomised rule's expected payoff per row"
	case VoteRegret:
		return "the rule's expected regret per row"
	case VoteGain:
		return strings.TrimSuffix("the rule's expected gain per row over "+c.Baseline, " over ")
	case GibbsGain:
		return strings.TrimSuffix("the randomised rule's expected gain per row over "+c.Baseline, " over ")
	case ActionRate:
		return "the share of cases on which the rule acts"
	case "":
		return "the quantity"
	}
	return strings.ReplaceAll(c.Of, "_", " ")
}

// rounded writes x to four significant digits, or as a whole number if it has
// more, rounding in the given direction.
func rounded(x float64, round func(float64) float64) string {
	if size := math.Abs(x); !(size > 1e-300 && size < 1e15) {
		return strconv.FormatFloat(x+0, 'g', -1, 64)
	}
	scale := math.Pow10(max(0, 3-int(math.Floor(arith.Log(math.Abs(x))/math.Ln10))))
	if math.Round(x*scale)/scale != x {
		x = round(x*scale) / scale
	}
	return strconv.FormatFloat(x, 'g', 15, 64)
}
