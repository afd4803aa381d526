package table

import (
	"cmp"
	"fmt"

	"github.com/pbnb/pbnb/pbnb/internal/formula"
)

// A reach says how far beyond its own period a column reads, through any chain of formulas.
// It stays with the values, even where a join or a summary drops the steps behind them.
type reach struct {
	Ahead int `json:"ahead,omitempty"`
	// Period is about how long those periods are. It is 0 if no lag or lead had a part.
	Period float64 `json:"period,omitempty"`
	Clock  clock   `json:"clock,omitzero"` // It is zero unless the column reads ahead.

	Pooled bool    `json:"pooled,omitempty"` // As PoolsTimes has it.
	pools  lineage // That of the table whose times a summary pooled, if one did.
}

// Ahead returns how many periods after its row's own the column reads, through any chain of
// formulas, or 0. Those are the lead's own periods: see [Column.AheadIn].
//
// A lag takes away from an earlier lead: if y is lead(x, 6) > x, then lag(y, 2)
// reads 4 periods ahead, and lag(y, 6) none. A column that reads ahead is no predictor.
func (c *Column) Ahead() int { return c.reach().Ahead }

func (c *Column) reach() reach {
	if c == nil || c.origin == nil {
		return reach{}
	}
	return c.origin.Reach
}

// shifted returns the reach of a column that is read so many periods later. It is
// never below 0: a lead of a lag still tells whether the later row exists.
func (r reach) shifted(later int, by clock) reach {
	moved := r
	moved.Ahead, moved.Period, moved.Clock = max(r.Ahead+later, 0), by.length(), by
	if moved.Ahead == 0 {
		moved.Clock = clock{}
	}
	if r.clashes(moved) || r.Ahead > 0 && !r.Clock.compares(by) { // A lag of six days does not undo a lead of six months.
		return moved.with(r)
	}
	if r.Ahead > 0 && moved.Ahead > 0 {
		moved.Clock = by.with(r.Clock)
	}
	return moved
}

// with returns the reach of a column that reads two others.
func (r reach) with(other reach) reach {
	both := reach{
		Ahead: max(r.Ahead, other.Ahead), Period: max(r.Period, other.Period), Clock: cmp.Or(r.Clock, other.Clock),
		Pooled: r.Pooled || other.Pooled, pools: cmp.Or(r.pools, other.pools),
	}
	if r.Ahead > 0 && other.Ahead > 0 {
		both.Clock = r.Clock.with(other.Clock)
	}
	return both
}

// clashes reports whether two columns count periods of plainly different lengths.
func (r reach) clashes(other reach) bool {
	const factor = 1.5 // Days pass for weekdays, which a few rows cannot tell apart.
	shorter, longer := min(r.Period, other.Period), max(r.Period, other.Period)
	return shorter > 0 && longer > factor*shorter
}

// reachOf returns that of a column that reads others within their own rows.
func reachOf(columns ...*Column) (all reach) {
	for _, c := range columns {
		all = all.with(c.reach())
	}
	return all
}

// reaching returns the column with at least some reach.
func (c *Column) reaching(r reach) *Column {
	if r = r.with(c.reach()); r == c.reach() {
		return c
	}
	return c.amended(func(o *origin) { o.Reach = r })
}

// checkPeriod refuses a column whose lags the user made at another frequency than the step's.
func (s *step) checkPeriod(c *Column) error {
	if c.finished || !s.Reach.clashes(c.reach()) {
		return nil
	}
	return fmt.Errorf("the lags or leads in column %q go by periods %.3g times as long as the fit's: "+
		"give rows of the fit's frequency, or fit again", c.name, c.reach().Period/s.Reach.Period)
}

// walk visits the origin and all that it was derived from, once for each period in which it reads them.
func (o *origin) walk(visit func(o *origin, later int)) {
	type place struct {
		*origin
		later int
	}
	seen := map[place]bool{}
	var step func(o *origin, later int)
	step = func(o *origin, later int) {
		if seen[place{o, later}] {
			return
		}
		seen[place{o, later}] = true
		visit(o, later)
		for _, in := range o.inputs {
			if !in.key {
				step(in.origin, later+in.later)
			}
		}
	}
	step(o, 0)
}

// Sources returns the names, as they were read or given, of the columns from which this
// one was derived. That is its own first name if it was not derived. One that is read in
// another period is another source, and is spelt as in "lag(x, 2)".
func (c *Column) Sources() (names []string) {
	if c == nil {
		return nil
	}
	seen := map[string]bool{}
	c.history().walk(func(o *origin, later int) {
		name := o.Name
		if later != 0 {
			name = formula.Shift(name, later)
		}
		if o.Formula == "" && !seen[name] {
			names, seen[name] = append(names, name), true
		}
	})
	return names
}

// LagOf returns the shortest lag at which the column reads another of its table, and the shortest
// at which it reads any column from which that one was derived without a lag. Each is 0 for none.
func (c *Column) LagOf(other *Column) (itself, source int) {
	if c.reach().Period == 0 || other == nil {
		return 0, 0
	}
	sources := map[identity]bool{}
	other.history().walk(func(o *origin, later int) {
		sources[o.identity()] = sources[o.identity()] || later == 0
	})
	c.history().walk(func(o *origin, later int) {
		switch lag := -later; {
		case lag <= 0:
		case o.identity().is(other.identity()):
			itself = min(cmp.Or(itself, lag), lag)
		case sources[o.identity()]:
			source = min(cmp.Or(source, lag), lag)
		}
	})
	return itself, source
}
