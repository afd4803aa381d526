package problem

import (
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
)

// InTime returns an estimator of unweighted means over a problem's rows, if they have a time.
func InTime(p learn.Problem) (_ sampling.Estimator, ok bool) {
	own, ok := p.(*Problem)
	if !ok || own.task.Rewards.Design.Times == nil {
		return sampling.Estimator{}, false
	}
	d := own.task.Rewards.Design.Rows(own.task.Plan.Fitted)
	d.Weights = nil
	return d.Estimator(p.Len()), true
}
