package gallery

import (
	"context"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/study"
	"github.com/pbnb/pbnb/render"
)

// otherLearners returns the figures of learners other than Gibbs.
func otherLearners() []any {
	steps := fit(pbnb.Recursive(lending).Predictors("Income", "Amount").Baselines(), datasets.Loans())
	forest := fit(pbnb.Forest(lending).Trees(12).Holdout(pbnb.Random(0.3)), datasets.Loans())
	tree := fit(pbnb.OccamTree(lending).Predictors("Records", "Income"), datasets.Loans())
	normal := fit(pbnb.PBNP(lending).Predictors("Income", "Amount").Degree(1).Lambda(1, 16, 256).Starts(1),
		datasets.Loans())
	scores := must(study.New(study.Preference(1), study.Preference(4)).Rows(200, 500).
		Methods("ml1", "ml3").Replications(3).Run(context.Background()))
	small := simulated(200, []string{"u"}, cycled("group", 200, "a", "b", "c"))
	contest := must(pbnb.Compare(errorRate, small).Learner("logit", pbnb.ML(errorRate)).
		Learner("tree", pbnb.OccamTree(errorRate)).Run(context.Background()))
	costing := func(cost float64) pbnb.Learner {
		return pbnb.ML(pbnb.Utility().Outcome("y", "1", "0").Payoffs(1, -cost, 0, 0))
	}
	sweep := must(pbnb.Sensitivity(costing, small).
		Assumed("cost of a false alarm", 2).Over(1, 2, 4).Run(context.Background()))
	return []any{
		render.Comparison(contest), render.ComparisonTable(contest),
		render.Subgroups(must(contest.Subgroups("logit", "group"))),
		render.Sensitivity(sweep), render.SensitivityTable(sweep),
		render.Selection(normal), render.Coefficients(normal), render.Study(scores), scores,
		render.Recursion(steps.Recursion), steps.Recursion,
		render.Weights(forest), render.VoteLosses(forest.Forest), forest.Forest, tree,
		render.Occam(tree.Tree.Selection),
		render.Bounds(forest), render.Boundary(tree, "Records", "Income"),
	}
}
