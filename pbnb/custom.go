package pbnb

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// CustomBuilder states a learner whose trainer is your own. Its fits are scored,
// certified, compared and drawn like any other. They cannot be saved or cached,
// since the rule is Go code.
type CustomBuilder struct {
	common
	name, key string
	trainer   learn.Trainer
}

// Custom starts a learner with the given name, payoffs and trainer. Package
// [learn] says how to write one, and makes one of any function of a row.
func Custom(name string, utility UtilityBuilder, trainer learn.Trainer) CustomBuilder {
	return CustomBuilder{common: common{utility: utility, custom: true}, name: name, trainer: trainer}
}

// Predictors is as in [GibbsBuilder.Predictors].
func (b CustomBuilder) Predictors(columns ...string) CustomBuilder {
	b.predictors = setting.Some(slices.Clone(columns))
	return b
}

// Exclude is as in [GibbsBuilder.Exclude].
func (b CustomBuilder) Exclude(columns ...string) CustomBuilder {
	b.exclude = setting.Appended(b.exclude, columns...)
	return b
}

// Blind is as in [GibbsBuilder.Blind].
func (b CustomBuilder) Blind() CustomBuilder {
	b.blind = true
	return b
}

// Holdout is as in [GibbsBuilder.Holdout].
func (b CustomBuilder) Holdout(split Split) CustomBuilder {
	b.holdout = split
	return b
}

// Seed is as in [GibbsBuilder.Seed].
func (b CustomBuilder) Seed(seed uint64) CustomBuilder {
	b.seed = seed
	return b
}

// Confidence is as in [GibbsBuilder.Confidence].
func (b CustomBuilder) Confidence(level float64) CustomBuilder {
	b.confidence = setting.Some(level)
	return b
}

// Preparation sets the share of the fitted rows from which the trainer may learn
// a prior. Only one that returns [learn.Evidence] needs any. The default is 0.
func (b CustomBuilder) Preparation(share float64) CustomBuilder {
	b.preparation = setting.Some(share)
	return b
}

// CacheKey lets a comparison, a sweep or a study keep this learner's results. The
// key stands for the trainer, so change it whenever the trainer's code or
// settings change. By default nothing is kept.
func (b CustomBuilder) CacheKey(key string) CustomBuilder {
	b.key = key
	return b
}

// GoString spells the settings out with the key in place of the trainer. It is
// empty if there is no key, since the learner is then not known to be any other.
func (b CustomBuilder) GoString() string {
	if b.key == "" {
		return ""
	}
	return fmt.Sprintf("pbnb.Custom(%q, %#v).CacheKey(%q)", b.name, b.common, b.key)
}

// Err returns every problem with the settings that can be found without data.
func (b CustomBuilder) Err() error {
	var p setting.Mistakes
	p.Add(b.err())
	p.Check(strings.TrimSpace(b.name) != "", `Custom(%q, …): want a name for the learner, such as "Scorecard"`, b.name)
	p.Check(!isNil(b.trainer), "Custom(%q, …): the trainer is nil", b.name)
	return p.Err()
}

// Fit trains the rule and certifies it.
func (b CustomBuilder) Fit(ctx context.Context, t *table.Table, options ...job.Options) (*Fit, error) {
	return b.fit(ctx, b.name, b, b.trainer, t, options)
}

func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}
