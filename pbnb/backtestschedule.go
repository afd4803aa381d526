package pbnb

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

// The defaults read only what was known at each period, and never the length of the table. So
// more rows extend a record, and change nothing in it.
const (
	// The first refit waits for so many rows, horizons, and rows with each outcome.
	firstRows, firstHorizons, firstOfEach = 60, 5, 10
	// Another follows when the periods have grown by one part in so many. All the refits together
	// then cost about eleven times the last.
	growthParts = 10
)

// schedule says when a backtest refits, and from which periods.
type schedule struct {
	every, window setting.Optional[int]
	from          setting.Optional[string]
}

// stretch holds the periods that one refit learns from, and those that it decides.
type stretch struct{ learnFrom, learnTo, from, to int }

func (s schedule) err() error {
	var p setting.Mistakes
	p.Check(s.every.Or(1) >= 1, "Every(%d): want a number of periods, from 1 up", s.every.Value)
	p.Check(s.window.Or(1) >= 1, "Window(%d): want a number of periods, from 1 up, or leave the call out to learn from all",
		s.window.Value)
	return p.Err()
}

// settings spells the schedule out for a provenance, given the first time that it decided.
func (s schedule) settings(from string) []learn.Setting {
	refits, window := "when the periods have grown by a tenth", "all known periods"
	if s.every.Set {
		refits = "every " + setting.Counted(s.every.Value, "period")
	}
	if s.window.Set {
		window = setting.Counted(s.window.Value, "period")
	}
	return []learn.Setting{{Name: "backtest from", Value: from}, {Name: "refits", Value: refits}, {Name: "window", Value: window}}
}

// planner lays a schedule on a timeline.
type planner struct {
	schedule
	line timeline
	// rows counts those before each complete period, and after the last. So does each list of
	// byOutcome, for one outcome or for one arm of a trial.
	rows      []int
	byOutcome [][]int
}

func newPlanner(s schedule, line timeline) planner {
	p := planner{schedule: s, line: line, rows: make([]int, line.complete+1)}
	for range line.rewards.Spec.Labels() {
		p.byOutcome = append(p.byOutcome, make([]int, line.complete+1))
	}
	for k, rows := range line.periods[:line.complete] {
		p.rows[k+1] = p.rows[k] + len(rows)
		for _, counts := range p.byOutcome {
			counts[k+1] = counts[k]
		}
		for _, i := range rows {
			p.byOutcome[line.outcome(i)][k+1]++
		}
	}
	return p
}

// plan returns stretches that cover every period from the first that is decided. There is a
// warning if any refit had to be passed over.
func (s schedule) plan(line timeline) (stretches []stretch, warnings []string, err error) {
	p := newPlanner(s, line)
	period, err := p.start()
	if err != nil {
		return nil, nil, err
	}
	var skipped []int
	for period < len(line.periods) {
		next := p.at(period)
		switch last := len(stretches) - 1; {
		case last < 0:
			stretches = append(stretches, next)
		case next.learnTo == stretches[last].learnTo: // No outcome has come since.
		case p.rarest(next) == 0:
			skipped = append(skipped, period)
		default:
			stretches[last].to = period
			stretches = append(stretches, next)
		}
		usual := (next.learnTo - next.learnFrom + growthParts - 1) / growthParts
		period += min(s.every.Or(usual), len(line.periods))
	}
	if skipped != nil {
		warnings = []string{fmt.Sprintf("Window(%d) lacked an outcome or an arm at %d of the times to refit, the first being %s. "+
			"The refit before stayed in use. Lengthen the window to avoid that.", s.window.Value, len(skipped), line.spelt(skipped[0]))}
	}
	return stretches, warnings, nil
}

// at returns the stretch of a refit at a period, were it the last. The outcomes of period k are known
// in time for period k + horizon.
func (p planner) at(period int) stretch {
	known := min(max(period-p.line.horizon+1, 0), p.line.complete)
	return stretch{learnFrom: max(known-p.window.Or(known), 0), learnTo: known, from: period, to: len(p.line.periods)}
}

// rarest counts the rows with the rarest outcome among those that a stretch learns from.
func (p planner) rarest(s stretch) int {
	fewest := p.rows[s.learnTo]
	for _, counts := range p.byOutcome {
		fewest = min(fewest, counts[s.learnTo]-counts[s.learnFrom])
	}
	return fewest
}

// learnable reports whether a stretch learns from every outcome, and from enough periods.
func (p planner) learnable(s stretch) bool {
	return p.rarest(s) > 0 && s.learnTo-s.learnFrom >= p.fewestPeriods()
}

// fewestPeriods returns how many a fit needs, if it is to divide them with a horizon's gap between the parts.
func (p planner) fewestPeriods() int {
	if p.line.horizon == 1 {
		return 1
	}
	return p.line.horizon + 1
}

// earliest returns the first complete period at which a refit would pass a test, or −1.
func (p planner) earliest(test func(stretch) bool) int {
	for period := range p.line.complete {
		if test(p.at(period)) {
			return period
		}
	}
	return -1
}

// start returns the first period to decide. It is a complete one, and every outcome has been seen by then.
func (p planner) start() (int, error) {
	line := p.line
	switch {
	case p.window.Set && p.window.Value < p.fewestPeriods():
		return 0, fmt.Errorf("Window(%d): at a horizon of %d a refit needs at least %d periods to learn from, and does better with many more: "+
			"lengthen the Window, or pbnb backtest --window", p.window.Value, line.horizon, p.fewestPeriods())
	case p.from.Set:
		return p.statedStart()
	case p.window.Set:
		period := p.earliest(func(s stretch) bool { return s.learnTo >= p.window.Value && p.rarest(s) > 0 })
		if period < 0 {
			return 0, fmt.Errorf("Window(%d): of the %d periods with outcomes, none comes after a full window with every outcome or arm, "+
				"at a horizon of %d: change the window, or name the first time to decide with From or pbnb backtest --from",
				p.window.Value, line.complete, line.horizon)
		}
		return period, nil
	}
	period := p.earliest(func(s stretch) bool {
		return p.rows[s.learnTo] >= firstRows && s.learnTo/firstHorizons >= line.horizon && p.rarest(s) >= firstOfEach
	})
	if period < 0 {
		return 0, fmt.Errorf("Backtest: by default the first refit waits for %d rows over %d horizons, with %d of each outcome or arm. "+
			"At a horizon of %d, the %d rows with outcomes in %s leave none to test on after that: "+
			"use more rows, or name the first time to decide with From or pbnb backtest --from",
			firstRows, firstHorizons, firstOfEach, line.horizon, p.rows[line.complete], setting.Counted(line.complete, "period"))
	}
	return period, nil
}

// statedStart returns the period of From. Among numbers, it is the first that is no earlier.
func (p planner) statedStart() (int, error) {
	line, from := p.line, p.from.Value
	number, notNumber := strconv.ParseFloat(from, 64)
	period := slices.IndexFunc(line.periods[:line.complete], func(rows []int) bool {
		if line.time.Kind() == table.Number && notNumber == nil {
			return line.time.Float(rows[0]) >= number
		}
		return payoff.SameLabel(line.time.Text(rows[0]), from)
	})
	if period < 0 {
		return 0, fmt.Errorf("From(%.40q): want a time of column %q that has its outcomes, spelt like those from %s to %s",
			from, line.time.Name(), line.spelt(0), line.spelt(line.complete-1))
	}
	first := p.at(period)
	if p.learnable(first) {
		return period, nil
	}
	remedy := "use more rows, or a longer Window"
	if later := p.earliest(func(s stretch) bool { return s.from > period && p.learnable(s) }); later >= 0 {
		remedy = fmt.Sprintf("start no earlier than %s", line.spelt(later))
	}
	return 0, fmt.Errorf("From(%.40q): at a horizon of %d the first refit would learn from %s, "+
		"and it needs every outcome or arm, over at least %s: %s",
		from, line.horizon, setting.Counted(p.rows[first.learnTo]-p.rows[first.learnFrom], "row"), setting.Counted(p.fewestPeriods(), "period"), remedy)
}
