package optimise

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/parallel"
)

// Ridge states independent normal priors on a logit's coefficients.
type Ridge struct {
	SD   []float64
	Mean []float64 // Nil for 0.
	// Signs, unless nil, holds 1 or −1 for a coefficient whose mode must have that
	// sign or be 0, and else 0.
	Signs []float64
	// Coefficients with the same positive number in Groups share a factor on their
	// deviations, which is chosen to maximise the evidence. Those in group 0 keep
	// their deviations.
	Groups []int
	// Margin is the number of standard errors by which the chosen variances are
	// raised in the end: those of all the groups, or of the one that is Only.
	Margin float64
	Only   int
	From   []float64 // Where the search starts, if not at 0.
}

// BayesLogit is the normal approximation to a logit's posterior.
type BayesLogit struct {
	Mean      []float64
	Precision *mat.SymDense
	LogDet    float64 // Logarithm of the determinant of Precision.
	// LogEvidence is the Laplace approximation to the log marginal likelihood.
	LogEvidence float64
	// Ridge fixes the deviations that were chosen, with their margin, for a fit to other rows.
	Ridge Ridge
}

const (
	// The factor on a group's deviations stays within these limits.
	leastFactor, greatestFactor = 0.02, 10.0
	// A step changes a variance by at most this ratio.
	longestStep = 5.0
	// The search ends when no log variance changes by more.
	settled   = 0.1
	maxRounds = 30
)

var errSingular = errors.New("the posterior's precision is singular")

// FitBayesLogit approximates the posterior of a logit under a ridge. The other
// arguments are those of [FitContext].
//
// The evidence often puts a group's variance at 0. A distribution that is sure of
// that lies very far from one that is not, which a certificate would pay for. So
// the precision, but not the mean, is taken with the chosen variances raised by the
// ridge's margin.
func FitBayesLogit(ctx context.Context, x []float64, q int, y []bool, weights []float64, r Ridge) (BayesLogit, error) {
	s := ridgeSearch{
		Ridge: r,
		likelihood: likelihood{
			x:         x,
			q:         q,
			y:         y,
			weights:   weights,
			centre:    r.Mean,
			precision: make([]float64, len(r.SD)),
		},
		theta: make([]float64, q),
	}
	copy(s.theta, r.From)
	for j, sd := range r.SD {
		s.precision[j] = 1 / (sd * sd)
	}
	if err := s.check(); err != nil {
		return BayesLogit{}, err
	}
	logEvidence, err := s.run(ctx)
	if err != nil {
		return BayesLogit{}, err
	}
	s.Groups = slices.Clone(r.Groups)
	for j, g := range s.Groups {
		if r.Only > 0 && g != r.Only {
			s.Groups[j] = 0
		}
	}
	s.rescale(func(_, information float64) float64 { return 1 + float64(r.Margin*math.Sqrt(2/information)) })
	_, precision := s.derivatives(s.theta)
	var factor arith.Cholesky
	if !factor.Factorize(precision) {
		return BayesLogit{}, errSingular
	}
	chosen := Ridge{Mean: r.Mean, Signs: r.Signs, Groups: make([]int, q), From: s.theta}
	for _, a := range s.precision {
		chosen.SD = append(chosen.SD, 1/math.Sqrt(a))
	}
	return BayesLogit{
		Ridge:       chosen,
		Mean:        s.theta,
		Precision:   precision,
		LogDet:      factor.LogDet(),
		LogEvidence: logEvidence,
	}, nil
}

// OutOfFold scores each row by the posterior's mode on the rows of the other parts.
// The ridge is chosen once, on all of them.
func OutOfFold(ctx context.Context, x []float64, y []bool, weights []float64, r Ridge, part []int) ([]float64, error) {
	q := len(r.SD)
	scores := make([]float64, len(y))
	all, err := FitBayesLogit(ctx, x, q, y, weights, r)
	if err != nil {
		return nil, err
	}
	return scores, parallel.For(ctx, slices.Max(part)+1, func(ctx context.Context, k int) error {
		others := slices.Clone(weights)
		for i := range others {
			if part[i] == k {
				others[i] = 0
			}
		}
		fit, err := FitBayesLogit(ctx, x, q, y, others, all.Ridge)
		for i := 0; i < len(y) && err == nil; i++ {
			if part[i] == k {
				scores[i] = arith.Dot(x[i*q:(i+1)*q], fit.Mean)
			}
		}
		return err
	})
}

// ridgeSearch is the state of FitBayes.
type ridgeSearch struct {
	Ridge
	likelihood
	theta      []float64
	covariance *mat.SymDense
}

// run takes Newton steps in the coefficients, and between them Fisher scoring
// steps in the groups' variances.
func (s *ridgeSearch) run(ctx context.Context) (logEvidence float64, err error) {
	var factor arith.Cholesky
	for round := 1; ; round++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		gradient, hessian := s.derivatives(s.theta)
		if !factor.Factorize(hessian) {
			return 0, errSingular
		}
		s.covariance = factor.Inverse()
		gain := s.descend(s.step(gradient, hessian))
		logEvidence = float64((sumLogs(s.precision)-factor.LogDet())/2) - s.objective(s.theta)
		used := slices.Clone(s.precision)
		change := s.tune(round)
		if gain < 1e-2 && change < settled || round == maxRounds {
			s.precision = used // The covariance belongs to these.
			return logEvidence, nil
		}
	}
}

// tune takes one step in the groups' variances, and returns the largest change in a logarithm.
// Groups that explain the same thing could trade places for ever, so the steps shorten.
func (s *ridgeSearch) tune(round int) float64 {
	damping := min(1, 6/float64(round))
	return s.rescale(func(score, information float64) float64 {
		return arith.Pow(min(max(1+score/information, 1/longestStep), longestStep), damping)
	})
}

// step returns Newton's step, in which a coefficient stays at 0 if its sign stops
// it from going downhill.
func (s *ridgeSearch) step(gradient []float64, hessian *mat.SymDense) []float64 {
	held := false
	for j, sign := range s.Signs {
		if s.theta[j] == 0 && sign*gradient[j] > 0 {
			for k := range s.q {
				hessian.SetSym(j, k, 0)
			}
			hessian.SetSym(j, j, 1)
			gradient[j] = 0
			held = true
		}
	}
	if held {
		if step, err := newtonStep(hessian, gradient); err == nil {
			return step
		}
	}
	return arith.MulVec(s.covariance, gradient)
}

// descend moves theta against the step, halved until the objective falls, and
// returns the fall.
func (s *ridgeSearch) descend(step []float64) float64 {
	value := s.objective(s.theta)
	trial := make([]float64, s.q)
	for halvings := range maxHalvings {
		arith.AddScaledTo(trial, s.theta, -math.Ldexp(1, -halvings), step)
		for j, sign := range s.Signs {
			if sign*trial[j] < 0 {
				trial[j] = 0
			}
		}
		if next := s.objective(trial); next <= value {
			copy(s.theta, trial)
			return value - next
		}
	}
	return 0
}

// rescale multiplies each group's variance by ratio(score, information), and
// returns the largest change in a logarithm.
//
// With A the group's prior precisions and Σ its posterior covariance, Γ = I − AΣ
// says how far the data determine its coefficients (MacKay, "The evidence
// framework applied to classification networks"). Twice the log evidence has the
// slope θᵀAθ − tr Γ in the log variance, and the information tr Γ².
func (s *ridgeSearch) rescale(ratio func(score, information float64) float64) (change float64) {
	score := make([]float64, slices.Max(s.Groups)+1)
	information := slices.Repeat([]float64{1e-12}, len(score))
	for j, g := range s.Groups {
		a := s.precision[j]
		determined := 1 - float64(a*s.covariance.At(j, j))
		t := s.fromCentre(j, s.theta[j])
		score[g] += float64(a*t*t) - determined
		information[g] += float64(determined * determined)
		for k := range j {
			if s.Groups[k] == g {
				c := s.covariance.At(j, k)
				information[g] += float64(2 * a * s.precision[k] * c * c)
			}
		}
	}
	for j, g := range s.Groups {
		if g > 0 {
			sd := math.Sqrt(ratio(score[g], information[g]) / s.precision[j])
			sd = min(max(sd, leastFactor*s.SD[j]), greatestFactor*s.SD[j])
			change = max(change, math.Abs(arith.Log(s.precision[j]*sd*sd)))
			s.precision[j] = 1 / (sd * sd)
		}
	}
	return change
}

func sumLogs(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += arith.Log(v)
	}
	return sum
}
