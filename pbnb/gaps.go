package pbnb

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// compareGroups gives a breakdown its gaps and ratios, given the rows of each of its groups that
// has a level. It takes two of those.
func (r tested) compareGroups(b *Breakdown, g certify.Guarantee, members [][]int) error {
	if len(members) < 2 {
		return nil
	}
	var names []string
	places, largest := slices.Repeat([]int{payoff.NoGroup}, r.data.Len()), 0
	for k, rows := range members {
		names = append(names, b.Groups[k].Level)
		for _, i := range rows {
			places[i] = k
		}
		if len(rows) > len(members[largest]) {
			largest = k
		}
	}
	found, err := g.CompareGroups(r.rewards.Rows(r.rows), r.votes.Rows(r.rows), b.Column, names, sampling.Pick(places, r.rows))
	if err != nil {
		return err
	}
	b.Reference, b.certificates = names[largest], found.Certificates
	rate, limits := b.Groups[largest].ActionRate.Share, found.Rates[largest]
	for k, own := range found.Rates {
		group := &b.Groups[k]
		if k == largest {
			continue
		}
		group.Gap = &Limits{group.ActionRate.Share - rate, own.Lower - limits.Upper, own.Upper - limits.Lower}
		if rate > 0 {
			group.Ratio = &Limits{group.ActionRate.Share / rate, own.Lower / limits.Upper, own.Upper / limits.Lower}
		}
	}
	return nil
}

// Certificates returns an upper limit on the largest gap between any two groups' rates of the first
// action, and a lower limit on their least ratio. Each holds by itself. There are none for one group.
func (b *Breakdown) Certificates() []bound.Certificate {
	if b == nil {
		return nil
	}
	return certify.Clone(b.certificates)
}

// String lays the breakdown out as a table, and states its certificates.
func (b *Breakdown) String() string {
	if b == nil {
		return "No breakdown."
	}
	spec, _ := b.Utility.spec() // They were checked when the rule was made.
	var s strings.Builder
	w := tabwriter.NewWriter(&s, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "%s\trows\tpayoff\t%s\tgap to %s\tratio\n", b.Column, spec.ActingName(), cmp.Or(b.Reference, "others"))
	for _, g := range b.Groups {
		fmt.Fprintf(w, "%s\t%d\t%s\t%.1f%%\t%s\t%s\n",
			g.Level, g.Rows, setting.Amount(g.Payoff.Mean), 100*g.ActionRate.Share, g.Gap, g.Ratio)
	}
	_ = w.Flush() // A strings.Builder never fails.
	if b.certificates == nil {
		return strings.TrimSpace(s.String())
	}
	return strings.TrimSpace(s.String() + "The limits in brackets hold all together.\n" + stated(b.certificates))
}

// String gives the estimate and then the limits, rounded outwards. Nil is a dash.
func (l *Limits) String() string {
	if l == nil {
		return "–"
	}
	return fmt.Sprintf("%.3f (%.3f to %.3f)", l.Estimate, math.Floor(1000*l.Lower)/1000, math.Ceil(1000*l.Upper)/1000)
}
