package bound

// The methods by which a fit can be certified, as [Certificate.Method] prints
// them. Theorem numbers are those of Pellatt and Sun.
const (
	// For one rule, on rows that it never saw.
	MethodAimedBets      = "aimed bets"
	MethodBetting        = "betting bound"
	MethodKL             = "kl bound"
	MethodHoeffding      = "Hoeffding"
	MethodLogWealth      = "log-wealth"      // For rows in the order of time.
	MethodClopperPearson = "Clopper-Pearson" // For the action rate.

	// For a posterior, on its training rows.
	MethodPACBayesGain        = "PAC-Bayes on the gain"
	MethodTheorem11a          = "Theorem 11(a)"
	MethodTheorem11b          = "Theorem 11(b)"
	MethodTheorem9            = "Theorem 9"
	MethodTheorem9a           = "Theorem 9(a)"
	MethodTheorem9b           = "Theorem 9(b)"
	MethodTheorem9c           = "Theorem 9(c)"
	MethodTheorem9d           = "Theorem 9(d)"
	MethodTheorem8            = "Theorem 8"
	MethodTheorem7a           = "Theorem 7(a)"
	MethodTheorem7b           = "Theorem 7(b)"
	MethodTheorem7c           = "Theorem 7(c)"
	MethodPACBayesKL          = "PAC-Bayes-kl"
	MethodPACBayesLambda      = "PAC-Bayes-lambda"
	MethodMcAllester          = "McAllester"
	MethodRefinedPinsker      = "refined Pinsker"
	MethodSplitKL             = "split-kl"
	MethodEmpiricalBennett    = "empirical Bennett"
	MethodEmpiricalBernstein  = "empirical Bernstein"
	MethodUnexpectedBernstein = "unexpected Bernstein"

	// Computed by one learner while it fits.
	MethodTandem          = "tandem bound"
	MethodFirstOrder      = "first order bound"
	MethodOccam           = "Occam's razor, kl"
	MethodRecursive       = "Recursive PAC-Bayes, best γ"
	MethodTwiceRecursive  = "twice Recursive PAC-Bayes"
	MethodRecursiveTandem = "recursive tandem bound"
)
