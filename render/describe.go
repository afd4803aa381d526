package render

import (
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/ensemble"
	"github.com/pbnb/pbnb/pbnb/occam"
	"github.com/pbnb/pbnb/pbnb/recursive"
	"github.com/pbnb/pbnb/pbnb/study"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/sampler"
)

// Describe returns the way to show a value. An [Item] stands for itself. Fits
// and other results, builders, data tables and certificates get a [Card] or a
// [Table] of their own, an error and a [Warning] are set off in colour.
// A gonum plot, a go-echarts chart and a value with a method HTML show as
// themselves; that HTML is not escaped. Anything else is printed as by fmt.Sprint.
func Describe(value any) Item {
	if value != nil && isNil(value) {
		return Card{err: fmt.Errorf("there is nothing to show in a nil %T: "+
			"check the error of the call that returned it", value)}
	}
	switch v := value.(type) {
	case nil:
		return Card{}
	case Item:
		return v
	case Document:
		return v.card()
	case error:
		return Card{err: v}
	case Warning:
		return Card{parts: []part{warning(v)}, bare: true}
	case *recursive.Result:
		return RecursionTable(v)
	case *table.Table:
		return dataCard(v)
	case *pbnb.Fit:
		return fitCard(v)
	case *pbnb.Certification:
		return certificationCard(v)
	case *pbnb.Comparison:
		return comparisonCard(v)
	case *pbnb.Breakdown:
		return Subgroups(v)
	case *pbnb.Ranking:
		return rankingCard(v)
	case *pbnb.Explanation:
		return explanationCard(v)
	case pbnb.Reasons:
		return Reasons(v)
	case *pbnb.Sweep:
		return sensitivityCard(v)
	case *pbnb.Rule:
		return ruleCard(v)
	case pbnb.UtilityBuilder:
		return Payoffs(v, nil)
	case *ensemble.Comparison:
		return weightingsTable(v)
	case *occam.Selection:
		return Occam(v)
	case *occam.TreeSelection:
		return treeCard(v, "true", "false")
	case study.Result:
		return StudyTable(v)
	case *sampler.Result:
		return runFigure(v)
	case []bound.Certificate:
		return Certificates(List(v))
	}
	return describeOther(value)
}

// builder is any of the library's builders.
type builder interface{ Err() error }

// describeOther shows a builder, or a value whose type has no card of its own.
func describeOther(value any) Item {
	if b, ok := value.(builder); ok && b.Err() != nil {
		return Card{err: b.Err()}
	}
	if card, ok := foreign(value); ok {
		return card
	}
	switch v := value.(type) {
	case pbnb.PriorBuilder:
		return priorCard(v)
	case pbnb.LadderBuilder:
		return ladderCard(v)
	case fmt.Stringer: // It words itself, even if it is one of the two below.
	case builder:
		value = fmt.Sprintf("A %T whose settings are in order. It has done no work yet.", v)
	case bound.Certified:
		return Certificates(v)
	}
	return Card{parts: []part{paragraph(fmt.Sprint(value))}, bare: true}
}
