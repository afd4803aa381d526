package payoff

// Advantage returns what the first action earns over the second, under an outcome.
func (r Row) Advantage(first bool) float64 { return r.Payoff(true, first) - r.Payoff(false, first) }
