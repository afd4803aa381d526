package export

import (
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// This file spells what each form says of a case: its vote, or its chance of the first outcome.

// share is the weight of the voters that take the first action. Where only the majority is known, it is 1,
// 0 or, for a tie, one half.
func (e *encoding) share(cutoff expr) expr {
	switch form := e.rule.Form; {
	case form.Cloud != nil:
		return e.cloud(form.Cloud, cutoff)
	case form.TreeVote != nil:
		return e.treeVote(form.TreeVote, cutoff)
	case form.Gaussian != nil:
		return e.majority(form.Gaussian, cutoff)
	case len(form.Effects) > 0:
		return e.majority(&form.Effects[0].Gain, cutoff)
	case form.Constant.First:
		return e.literal(1)
	}
	return e.literal(0)
}

// products multiplies each feature by its coefficient.
func (e *encoding) products(features []expr, theta []float64) (terms []expr) {
	for j, feature := range features {
		if theta[j] != 0 {
			terms = append(terms, e.f("%s * %s", feature, theta[j]))
		}
	}
	return terms
}

func (e *encoding) mean(g *rule.Gaussian) expr {
	return e.let(e.sum(e.products(e.features(g.Class.Basis), g.Mean)))
}

func (e *encoding) offset(kind rule.Offset, cutoff expr) expr {
	switch kind {
	case rule.LogitOffset:
		return e.log(e.f("%[1]s / (1 - %[1]s)", cutoff))
	case rule.NoOffset:
		return e.literal(0)
	}
	return cutoff
}

func (e *encoding) majority(g *rule.Gaussian, cutoff expr) expr {
	return e.f("CASE WHEN %[1]s > %[2]s THEN %[3]s WHEN %[1]s = %[2]s THEN %[4]s ELSE %[5]s END",
		e.mean(g), e.offset(g.Class.Offset, cutoff), 1.0, 0.5, 0.0)
}

// cloud adds up weights as rule.CloudVoter does: within a block, then within a rung, and then over the
// rungs. Many equal weights may come to one half, and the order of the sum then settles the vote.
func (e *encoding) cloud(c *rule.Cloud, cutoff expr) expr {
	features, offsets := make([][]expr, len(c.Classes)), map[rule.Offset]expr{}
	for k, class := range c.Classes {
		features[k] = e.features(class.Basis)
		if _, ok := offsets[class.Offset]; !ok {
			offsets[class.Offset] = e.offset(class.Offset, cutoff)
		}
	}
	size := 0
	block := func(b rule.Block) expr {
		var votes []expr
		for p, theta := range slices.Collect(slices.Chunk(b.Theta, len(features[b.Class]))) {
			if e.err != nil {
				break
			}
			score := e.sum(e.products(features[b.Class], theta))
			votes = append(votes, e.f("CASE WHEN %s > %s THEN %s ELSE %s END", score, offsets[c.Classes[b.Class].Offset], b.Weights[p], 0.0))
			size += len(score.sql)
			e.checkSize(size)
		}
		return e.let(e.sumOfLarge(votes))
	}
	return e.sum(each(c.Rungs, func(r rule.Rung) expr {
		return e.f("%s * %s", r.Weight, e.smaller(e.sum(each(r.Blocks, block)), 1.0))
	}))
}

func (e *encoding) treeVote(v *rule.TreeVote, cutoff expr) expr {
	var favour, against []expr
	for t, w := range v.Weights {
		weight := e.let(e.f("CASE WHEN %s > %s THEN %s ELSE %s END", e.tree(&v.Trees[t]), cutoff, w, 0.0))
		favour, against = append(favour, weight), append(against, e.f("(%s - %s)", w, weight))
	}
	return e.f("%[1]s / (%[1]s + %[2]s)", e.let(e.sum(favour)), e.let(e.sum(against)))
}

// chance is that of the first outcome, as rule.Form.Forecaster has it.
func (e *encoding) chance() expr {
	var terms []expr
	switch form := e.rule.Form; {
	case form.TreeVote != nil:
		for t, w := range form.TreeVote.Weights {
			terms = append(terms, e.f("%s * %s", w, e.tree(&form.TreeVote.Trees[t])))
		}
		return e.let(e.smaller(e.sumOfLarge(terms), 1.0))
	case form.Gaussian != nil:
		return e.logistic(e.mean(form.Gaussian))
	case form.Cloud != nil:
		for k, mean := range form.Cloud.Means() {
			terms = append(terms, e.products(e.features(form.Cloud.Classes[k].Basis), mean)...)
		}
		return e.logistic(e.let(e.sum(terms)))
	}
	return e.let(e.share(null)) // A constant rule reads no cutoff.
}
