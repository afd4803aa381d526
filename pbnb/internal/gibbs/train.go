// Package gibbs trains the Gibbs posterior of Pellatt and Sun. It builds model
// classes on the preparation rows, runs a pilot and then a frozen sampler for
// each, pools them by their Ẑ, thins them, and measures the voters that are left
// with the arithmetic that decides.
package gibbs

import (
	"context"
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// Trainer states a Gibbs posterior. Its builder has checked the settings.
type Trainer struct {
	Groups    setting.Optional[[]Group]
	Ladder    setting.Optional[Ladder]
	Particles int
	Voters    int // The fewest to which a rung is thinned.
	Effort    sampler.Effort
	Choice    Choice
	Lambda    float64
}

// Choice says which rungs of the ladder vote.
type Choice int

// Fixed and InPayoffUnits take Trainer.Lambda.
const (
	Averaged Choice = iota
	Fixed
	InPayoffUnits
	Tightest
)

// Train implements [learn.Trainer].
func (b Trainer) Train(ctx context.Context, p learn.Problem, o job.Options) (r learn.Result, err error) {
	o.Report("preparing", 0)
	preparation, _ := p.Preparation()
	encoder, err := encodeFor(p, b.Groups.Value)
	if err != nil {
		return r, err
	}
	groups := b.Groups.Value
	if !b.Groups.Set {
		groups = defaultPriors(encoder.All().Smooth(p.Cases().Predictors, preparation), b.Choice)
	}
	c, err := newSetup(ctx, p, encoder, groups, o.Part(0, 0.3))
	if err != nil {
		return r, err
	}
	plan, err := b.schedule(defaultLadder(groups, encoder.All(), len(c.weighed)), c.meanStake)
	if err != nil {
		return r, err
	}
	crowded, err := c.checkSize(b.Particles, len(plan.keep))
	if err != nil {
		return r, err
	}
	runs, plan, err := b.sample(ctx, c, plan, o.Part(0.3, 0.95))
	if err != nil {
		return r, err
	}
	o.Report("certifying", 0.95)
	r, model, err := c.result(ctx, runs, plan.weights, thinning{b.Particles, b.Voters, p.Rand("thinning")})
	if err != nil {
		return r, err
	}
	model.Forecasts = !slices.ContainsFunc(groups, func(g Group) bool { return !g.Informed })
	if b.Choice == InPayoffUnits {
		r.Evidence.Ladder.FixedLambda = b.Lambda
	}
	convergence, warnings, err := c.diagnose(ctx, runs, plan.weights, b.convergenceAdvice())
	r.Sections = append(r.Sections, convergence)
	r.Warnings = append(crowded, warnings...)
	problem.ReportScreening(&r, model, c.findings...)
	r.Note("prior", setting.Arguments(groups))
	r.Note("ladder", plan.ladder)
	r.Note("lambda", [...]string{
		Averaged:      "averaged over rungs",
		Fixed:         fmt.Sprint(b.Lambda),
		InPayoffUnits: fmt.Sprint(b.Lambda, " in payoff units"),
		Tightest:      "the tightest in the pilot run",
	}[b.Choice])
	r.Note("particles", b.Particles)
	r.Note("effort", b.Effort)
	return r, err
}

// sample runs each class up the ladder. All tuning, and any choice of λ, is
// done in pilot runs: only a run that was frozen beforehand can be certified.
// It returns the schedule with that choice made.
func (b Trainer) sample(ctx context.Context, c *setup, plan schedule, o job.Options) ([]*sampler.Result, schedule, error) {
	results := make([]*sampler.Result, len(c.classes))
	frozen := make([]*sampler.Plan, len(c.classes))
	seeds := make([]uint64, len(c.classes))
	choosing := plan.weights == nil
	done, shown := 0.0, 0.0
	for i, class := range c.classes {
		share := float64(len(class.Basis)) / float64(c.terms())
		seeds[i] = c.problem.Rand(fmt.Sprint("class ", i)).Uint64()
		s := plan.settings()
		s.Particles, s.Effort, s.Seed = b.Particles, b.Effort, seeds[i]
		last := 0.0
		s.Progress = func(fraction float64) {
			done, last = done+float64(share*(fraction-last)), fraction
			shown = max(shown, done)
			o.Report("sampling "+class.Name, shown)
		}
		var err error
		risk := c.risk(ctx, class)
		if choosing {
			frozen[i], results[i], err = sampler.Pilot(ctx, class.prior, risk, s)
		} else {
			results[i], err = sampler.Run(ctx, class.prior, risk, s)
		}
		if err != nil {
			return nil, plan, err
		}
	}
	if !choosing {
		return results, plan, nil
	}
	rung, err := c.tightest(ctx, results, len(plan.keep))
	plan.voteAt(rung)
	for i := 0; i < len(frozen) && err == nil; i++ {
		results[i], err = frozen[i].Run(ctx, seeds[i], plan.keep...)
	}
	return results, plan, err
}

// tightest returns the kept rung where the pilots certify the largest gain.
func (c *setup) tightest(ctx context.Context, pilots []*sampler.Result, rungs int) (int, error) {
	posterior, path := c.pool(pilots, make([]float64, rungs), thinning{})
	limits := make([]float64, rungs)
	for t, rung := range posterior.Rungs {
		shares, err := c.view.Vote(ctx, sampling.All(c.problem.Len()), rule.NewCloudVoter(path.Only(t)))
		if err == nil {
			limits[t], err = c.problem.GainLimit(shares, rung.KL)
		}
		if err != nil {
			return 0, err
		}
	}
	return slices.Index(limits, slices.Max(limits)), nil
}
