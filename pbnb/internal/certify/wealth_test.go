package certify

import (
	"math"
	"math/rand/v2"
	"testing"
)

// referenceGains are the rows behind the reference values, which come from
// another implementation.
func referenceGains() []float64 {
	gains := make([]float64, 200)
	for t := range gains {
		gains[t] = []float64{3, 0, -2, 0, 1, 4, 0, -1}[(t*t+t/3)%8]
	}
	return gains
}

func TestLimitMatchesReference(t *testing.T) {
	const bet, forecast = 0.1, 2
	var onGain, onPayoff float64
	for i, g := range referenceGains() {
		share, second := float64(i%5)/4, float64(1+i%3)
		onGain += share * math.Log1p(bet*g)
		onPayoff += share*math.Log1p(bet*(g+second-forecast)) + (1-share)*math.Log1p(bet*(second-forecast))
	}
	if got := wealthLimit(onGain, 2, 200, bet, 0.05); !(math.Abs(got - -0.0510306) < 1e-7) {
		t.Errorf("gain: got %.8f", got)
	}
	if got := forecast + wealthLimit(onPayoff, 2, 200, bet, 0.05); !(math.Abs(got-1.9115464) < 1e-7) {
		t.Errorf("payoff: got %.8f", got)
	}
}

func TestLimitRoundsDown(t *testing.T) {
	for _, want := range []float64{-1.7, -1e-9, 0, 1e-9, 0.3, 40} {
		logWealth := 1000*math.Log1p(0.5*want) + 3 + math.Log(20)
		if got := wealthLimit(logWealth, 3, 1000, 0.5, 0.05); !(got < want && got > want-1e-9) {
			t.Errorf("got %.17g, want just below %g", got, want)
		}
	}
}

func TestLimitClaimsNothingFromNonsense(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for k, got := range []float64{
		wealthLimit(nan, 1, 9, 0.1, 0.05), wealthLimit(inf, 1, 9, 0.1, 0.05), wealthLimit(5, nan, 9, 0.1, 0.05), wealthLimit(5, 1, 0, 0.1, 0.05),
		wealthLimit(5, 1, 9, 0, 0.05), wealthLimit(5, 1, 9, inf, 0.05), wealthLimit(5, 1, 9, 0.1, 0), wealthLimit(5, 1, 9, 0.1, 1),
	} {
		if got != -inf {
			t.Errorf("case %d: got %g", k, got)
		}
	}
	for _, got := range []float64{wealthLimit(-inf, 1, 9, 0.1, 0.05), wealthLimit(5, inf, 9, 0.1, 0.05)} {
		if !(got <= -10 && got > -10.001) {
			t.Errorf("got %g, want −1/bet", got)
		}
	}
}

// The posterior picks the luckiest of many worthless voters, which the
// divergence must pay for.
func TestLimitCoversTheLuckiestVoter(t *testing.T) {
	const runs, voters, n, bet = 500, 50, 100, 0.3
	random := rand.New(rand.NewPCG(1, 6))
	var paid, unpaid int
	for range runs {
		best := math.Inf(-1)
		for range voters {
			var logWealth float64
			for range n {
				logWealth += math.Log1p(bet * float64(2*random.IntN(2)-1))
			}
			best = max(best, logWealth)
		}
		if wealthLimit(best, math.Log(voters), n, bet, 0.05) > 0 {
			paid++
		}
		if wealthLimit(best, 0, n, bet, 0.05) > 0 {
			unpaid++
		}
	}
	if paid > runs/20 || unpaid < runs/10 {
		t.Errorf("%d of %d limits fail, and %d without the divergence", paid, runs, unpaid)
	}
}
