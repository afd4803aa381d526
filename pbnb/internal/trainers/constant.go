package trainers

import (
	"context"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// Constant takes one of the actions on every row: the given one, or else the one
// that earns more.
type Constant struct {
	Actions [2]string
	Always  setting.Optional[string]
}

// Train implements [learn.Trainer].
func (b Constant) Train(_ context.Context, p learn.Problem, _ job.Options) (r learn.Result, err error) {
	var acting, declining float64
	for i := range p.Len() {
		acting, declining = acting+p.Row(i).Regret(1), declining+p.Row(i).Regret(0)
	}
	action := b.Always.Or(b.Actions[int(arith.Indicator(acting >= declining))])
	r.Voter = &rule.Model{Form: rule.Form{Constant: &rule.Constant{First: action == b.Actions[0]}}}
	r.Note("action", action)
	return r, nil
}
