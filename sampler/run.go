package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Run tunes the sampler in a pilot run and then makes a frozen run, whose
// result it returns. Settings.Observe sees the frozen run only.
func Run(ctx context.Context, prior Prior, energy Energy, s Settings) (*Result, error) {
	observe := s.Observe
	s.Observe = nil
	plan, _, err := pilot(ctx, prior, energy, s, false)
	if err != nil {
		return nil, err
	}
	plan.settings.Observe = observe
	return plan.Run(ctx, s.Seed)
}

// Pilot makes a small run that chooses the ladder and tunes the moves, and
// returns them as a plan. Its own result is not frozen, but may be used to
// choose the λ at which [Plan.Run] stops.
func Pilot(ctx context.Context, prior Prior, energy Energy, s Settings) (*Plan, *Result, error) {
	return pilot(ctx, prior, energy, s, true)
}

func pilot(ctx context.Context, prior Prior, energy Energy, s Settings, keepClouds bool) (*Plan, *Result, error) {
	s, err := s.resolve(prior, energy)
	if err != nil {
		return nil, nil, err
	}
	plan := &Plan{target: target{prior, energy}, settings: s}
	c := climb{settings: s, progressTo: s.pilotShare()}
	if keepClouds {
		c.keep = s.Keep
	}
	result, err := c.tune(ctx, plan, s.PilotParticles, 1)
	if err != nil {
		return nil, nil, err
	}
	return plan, result, nil
}

// SelfTuned makes a single run with all the particles, tuning it as it goes. Its
// Ẑ is slightly biased, so it cannot support a certificate. With [Paper] for the
// effort and [PaperLadder] it is the algorithm that Pellatt and Sun published.
func SelfTuned(ctx context.Context, prior Prior, energy Energy, s Settings) (*Result, error) {
	s.Islands = cmp.Or(s.Islands, 1)
	s, err := s.resolve(prior, energy)
	if err != nil {
		return nil, err
	}
	c := climb{settings: s, keep: s.Keep, progressTo: 1}
	return c.tune(ctx, &Plan{target: target{prior, energy}}, s.Particles, s.Islands)
}

// Plan is a ladder and its moves, fixed by a pilot run. It holds none of the
// pilot's particles. Several goroutines may run one plan at once.
type Plan struct {
	target
	settings Settings
	ladder   []float64
	kernels  []*kernel
}

// Run makes a frozen run from fresh prior draws. Its random stream is
// independent of the pilot's, even if the seed is the same. It returns the
// clouds at keep, which must be rising rungs of the plan, and stops at the last
// of them. The default is Settings.Keep.
func (p *Plan) Run(ctx context.Context, seed uint64, keep ...float64) (*Result, error) {
	if p == nil || len(p.ladder) == 0 {
		return nil, errors.New("sampler: Plan.Run: the plan is empty: get one from sampler.Pilot")
	}
	s := p.settings
	if len(keep) == 0 {
		keep = s.Keep
	}
	if err := checkRising("keep", keep); err != nil {
		return nil, err
	}
	var last int
	for _, lambda := range keep {
		var found bool
		if last, found = slices.BinarySearch(p.ladder, lambda); !found {
			return nil, fmt.Errorf("sampler: Plan.Run: λ = %g is not a rung: "+
				"take one from the pilot's Rungs, or give it to the pilot in Settings.Keep", lambda)
		}
	}
	c := climb{settings: s, keep: keep, progressFrom: s.pilotShare(), progressTo: 1, result: Result{Frozen: true}}
	if err := c.start(ctx, p.target, s.Particles, s.Islands, seed, frozenStream); err != nil {
		return nil, err
	}
	for t, lambda := range p.ladder[:last+1] {
		rung, err := c.raise(lambda, s.Effort)
		if err != nil {
			return nil, err
		}
		if rung.Acceptance, err = c.move(ctx, p.kernels[t]); err != nil {
			return nil, err
		}
		rung.Moves = p.kernels[t].moves
		c.record(rung, float64(t+1)/float64(last+1))
	}
	return c.finish(), nil
}

func (s Settings) pilotShare() float64 {
	return float64(s.PilotParticles) / float64(s.PilotParticles+s.Particles)
}

// A climb is one run in progress, and what it has reported.
type climb struct {
	*population
	settings                 Settings
	keep                     []float64
	progressFrom, progressTo float64
	observed                 *Cloud
	result                   Result
}

func (c *climb) start(ctx context.Context, t target, particles, islands int, seed uint64, stream byte) (err error) {
	if ctx == nil {
		return errors.New("sampler: the context is nil: pass context.Background()")
	}
	c.population, err = newPopulation(ctx, t, particles, islands, c.settings.Workers, newRand(seed, stream))
	return err
}

// tune climbs the ladder, choosing rungs and kernels from the cloud and writing
// them to the plan.
func (c *climb) tune(ctx context.Context, plan *Plan, particles, islands int) (*Result, error) {
	s := c.settings
	if err := c.start(ctx, plan.target, particles, islands, s.Seed, tuningStream); err != nil {
		return nil, err
	}
	tuner := newTuner(c.population, s)
	for c.lambda < s.UpTo {
		if len(s.Ladder) == 0 && len(plan.ladder) == maxRungs {
			return nil, fmt.Errorf("sampler: the ladder reached only λ = %g in %d rungs: lower TargetESS or UpTo",
				c.lambda, maxRungs)
		}
		rung, err := c.raise(s.nextLambda(c.population), s.Effort)
		if err != nil {
			return nil, err
		}
		k := tuner.next(c.population)
		if rung.Acceptance, err = c.move(ctx, k); err != nil {
			return nil, err
		}
		tuner.learn(rung.Acceptance)
		rung.Moves = k.moves
		plan.ladder = append(plan.ladder, c.lambda)
		plan.kernels = append(plan.kernels, k)
		done := c.lambda / s.UpTo
		if len(s.Ladder) > 0 {
			done = float64(len(plan.ladder)) / float64(len(s.Ladder))
		}
		c.record(rung, done)
	}
	return c.finish(), nil
}

// record reports a finished rung, after which the given share of the climb is done.
func (c *climb) record(rung Rung, done float64) {
	c.result.Rungs = append(c.result.Rungs, rung)
	if _, kept := slices.BinarySearch(c.keep, rung.Lambda); kept {
		c.result.Clouds = append(c.result.Clouds, c.snapshot(nil))
	}
	if c.settings.Observe != nil {
		c.observed = c.snapshot(c.observed)
		c.settings.Observe(c.observed)
	}
	if c.settings.Progress != nil {
		c.settings.Progress(c.progressTo - float64((c.progressTo-c.progressFrom)*(1-done)))
	}
}

// finish returns a copy of the result, which does not keep the population alive.
func (c *climb) finish() *Result { return new(c.result) }
