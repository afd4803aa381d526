package study

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A method is a named way to build a learner.
type method struct {
	name  string
	build func(utility pbnb.UtilityBuilder, seed uint64) pbnb.Learner
	// weights is set for the forms of PB-GP, which can share their runs.
	weights *pbnb.ClassWeights
}

func builtIn() []method {
	type (
		utility = pbnb.UtilityBuilder
		learner = pbnb.Learner
	)
	methods := []method{
		{name: "default", build: func(u utility, seed uint64) learner { return pbnb.Gibbs(u).Seed(seed) }},
	}
	add := func(name string, weights *pbnb.ClassWeights, build func(utility, uint64) learner) {
		methods = append(methods, method{name, build, weights})
	}
	for k, w := range []pbnb.ClassWeights{pbnb.EqualWeights, pbnb.ParameterWeights, pbnb.ValidatedWeights} {
		add("pb-gp"+[]string{"", "-np", "-cv"}[k], &w, func(u utility, seed uint64) learner {
			return pbnb.PBGP(u).ClassWeights(w).Seed(seed)
		})
	}
	for k, c := range []pbnb.Covariance{pbnb.IdentityCovariance, pbnb.DiagonalCovariance, pbnb.FullCovariance} {
		add("pb-np"+[]string{"", "-diagonal", "-full"}[k], nil, func(u utility, seed uint64) learner {
			return pbnb.PBNP(u).Degree(3).Preparation(0).Covariance(c).Seed(seed)
		})
	}
	for k := 1; k <= 3; k++ {
		add(fmt.Sprint("ml", k), nil, func(u utility, _ uint64) learner { return pbnb.ML(u).Degree(k) })
	}
	for k := 1; k <= 3; k++ {
		add(fmt.Sprint("ridge", k), nil, func(u utility, seed uint64) learner {
			return pbnb.ML(u).Degree(k).Ridge().Seed(seed)
		})
	}
	for k := 1; k <= 3; k++ {
		add(fmt.Sprint("mu", k), nil, func(u utility, seed uint64) learner { return pbnb.MU(u).Degree(k).Seed(seed) })
	}
	add("mu-smd", nil, func(u utility, seed uint64) learner { return pbnb.MUSMD(u).Seed(seed) })
	add("constant", nil, func(u utility, _ uint64) learner { return pbnb.Constant(u) })
	return methods
}

// MethodNames lists the built-in methods.
//
//   - default is [pbnb.Gibbs], told nothing but the payoffs.
//   - pb-gp, pb-gp-np and pb-gp-cv are [pbnb.PBGP] with the paper's EQ, NP and CV
//     class weights. Together they cost about as much as one.
//   - pb-np is [pbnb.PBNP] as published. pb-np-diagonal and pb-np-full also
//     learn the covariance.
//   - ml1 to ml3 are [pbnb.ML] of that degree. ridge1 to ridge3 add the ridge.
//   - mu1 to mu3 are [pbnb.MU] of that degree, and mu-smd is [pbnb.MUSMD].
//   - constant is [pbnb.Constant].
func MethodNames() []string {
	var names []string
	for _, m := range builtIn() {
		names = append(names, m.name)
	}
	return names
}

func namedMethod(name string) (method, error) {
	names := MethodNames()
	if k := slices.Index(names, name); k >= 0 {
		return builtIn()[k], nil
	}
	if near, ok := setting.Nearest(name, names); ok {
		return method{}, fmt.Errorf("there is no method %q: did you mean %q?", name, near)
	}
	return method{}, fmt.Errorf("there is no method %q: choose from %s", name, strings.Join(names, ", "))
}

// fingerprint identifies the method's settings, if it can. Those of pbnb's own
// learners are plain data, and a custom one prints its cache key or nothing. Of
// any other learner only the type is known.
func (m method) fingerprint(utility pbnb.UtilityBuilder) (fingerprint string, known bool) {
	learner := m.build(utility, 0)
	if learner != nil && reflect.TypeOf(learner).PkgPath() == reflect.TypeFor[pbnb.Fit]().PkgPath() &&
		fmt.Sprintf("%#v", learner) != "" {
		return digest(learner), true
	}
	return fmt.Sprintf("%T", learner), false
}

// fitMethods fits every method to one table.
func fitMethods(
	ctx context.Context, methods []method, utility pbnb.UtilityBuilder, seed uint64, data *table.Table,
) ([]*pbnb.Fit, error) {
	fits := make([]*pbnb.Fit, len(methods))
	var sharing []int
	var weights []pbnb.ClassWeights
	for k, m := range methods {
		if m.weights != nil {
			sharing = append(sharing, k)
			weights = append(weights, *m.weights)
			continue
		}
		learner := m.build(utility, seed)
		if learner == nil {
			return nil, fmt.Errorf("method %q: its function returned no learner", m.name)
		}
		var err error
		if fits[k], err = learner.Fit(ctx, data); err != nil {
			return nil, fmt.Errorf("method %q: %w", m.name, err)
		}
		if fits[k] == nil {
			return nil, fmt.Errorf("method %q: its learner returned no fit", m.name)
		}
	}
	if sharing != nil {
		shared, err := pbnb.PBGP(utility).Seed(seed).FitEach(ctx, data, weights)
		if err != nil {
			return nil, fmt.Errorf("method %q: %w", methods[sharing[0]].name, err)
		}
		for i, k := range sharing {
			fits[k] = shared[i]
		}
	}
	return fits, nil
}
