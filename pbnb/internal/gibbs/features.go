package gibbs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/problem"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
)

// features is what a group's additive terms are built from.
type features struct {
	knowledge
	linear, smooth encode.Scope // The columns that get linear terms, and bumps.
}

// bases returns the group's classes without their priors, with terms on the kept columns.
// It adds their variables to the encoding, and the trees' scores to the view.
func (g Group) bases(ctx context.Context, d *draft, kept []int, o job.Options) (classes []class, err error) {
	k, err := g.knowledge(d.problem, d.encoder)
	if err != nil {
		return nil, err
	}
	d.warnings = append(d.warnings, k.warnings...)
	f := features{knowledge: k, linear: encode.Scope{Encoder: d.encoder, Columns: kept}}
	if g.Bumps.Set {
		preparation, _ := d.problem.Preparation()
		f.smooth = f.linear.Smooth(d.problem.Cases().Predictors, preparation)
	}
	if g.Boosted && len(k.scope.Columns) > 0 {
		classes, err = g.boosted(ctx, d, f, o)
	} else {
		classes, err = g.additive(d, f)
	}
	for i := 0; i < len(classes) && g.On.Set; i++ {
		classes[i].Name += " on " + strings.Join(g.On.Value, ", ")
	}
	return classes, err
}

// additive returns the group's classes without trees.
func (g Group) additive(d *draft, f features) (classes []class, err error) {
	var mistakes setting.Mistakes
	add := func(name string, err error, parts ...encode.Basis) {
		classes = append(classes, class{
			Class: problem.NewClass(d.problem, name, f.completed(slices.Concat(parts...)), g.offset()), knowledge: f.knowledge,
		})
		mistakes.Add(err)
	}
	// A monotone column takes only features that rise with it.
	free, monotone := f.divide(f.linear)
	for _, degree := range g.polynomials() {
		basis, err := free.Polynomial(degree)
		if degree > 0 {
			basis = append(basis, monotone.Linear()[1:]...)
		}
		add(fmt.Sprintf("degree %d", degree), err, basis)
	}
	if g.Stumps.Set {
		preparation, _ := d.problem.Preparation()
		stumps, err := problem.Stumps(d.problem, f.linear, preparation, g.Stumps.Value, g.offset())
		add(stumps.Name, err, stumps.Basis)
	}
	free, monotone = f.divide(f.smooth)
	for _, count := range g.Bumps.Value {
		name := fmt.Sprintf("%d bumps", count)
		if g.Pairs && len(free.Columns) > 1 {
			name = fmt.Sprintf("%d×%[1]d bumps", count)
		}
		bumps, err := free.Bumps(count, g.Pairs)
		add(name, err, f.linear.Linear(), bumps, monotone.Ramps(count))
	}
	return classes, mistakes.Err()
}

func (g Group) offset() rule.Offset {
	if g.Informed {
		return rule.LogitOffset
	}
	return g.Offset
}
