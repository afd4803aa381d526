package pbnb_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A chain is a drawn list of operations on a table of customers, who have two rows each.
// Each operation treats a customer alike in any table, so a row has one right decision.
type chain struct {
	inGo  bool // Whether its first table is built in Go, and not read.
	links []chainLink
}

type chainLink struct {
	text  string
	apply func(t *table.Table, first int) (*table.Table, error) // For customers numbered from first.
	// doubts updates which columns depend on a stray word. The name "" stands for the choice of rows.
	doubts func(on map[string]bool)
}

const chainCustomers = 24

var chainNames = []string{"a", "b", "c", "n", "late"}

// chainFile returns the rows of some customers. The first has a stray word in column c.
func chainFile(first, customers, seed int) *table.Table {
	text := "row,id,y,a,b,c\n"
	for row := 2 * first; row < 2*(first+customers); row++ {
		rng, id := rand.New(rand.NewPCG(uint64(row), uint64(seed))), row/2
		c := fmt.Sprint(rng.IntN(9))
		if row == 2*first {
			c = "2OO"
		}
		text += fmt.Sprintf("%d,%d,%d,%d,%d,%s\n", row, id, id*id/3%2, rng.IntN(5)+id*id/3%2, rng.IntN(7), c)
	}
	return must(table.Parse(strings.NewReader(text)))
}

func chainValues(t *table.Table, name string) []float64 { return must(t.Eval(name)) }

// build takes the first steps of the chain.
func (c *chain) build(steps, first, customers int) (t *table.Table, err error) {
	t = chainFile(first, customers, 0)
	if c.inGo {
		var columns []*table.Column
		for _, name := range t.Names() {
			columns = append(columns, table.Numbers(name, chainValues(t, name)))
		}
		t = must(table.New(columns...))
	}
	for _, l := range c.links[:steps] {
		if t, err = l.apply(t, first); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// draw returns an operation that may follow the chain, on some of the columns that it has now.
func (c *chain) draw(rng *rand.Rand, have []string) chainLink {
	one := func(from ...string) string { return from[rng.IntN(len(from))] }
	x, z, to := one(have...), one(have...), one(chainNames...)
	if rng.IntN(2) == 0 {
		to = x
	}
	plain := func(text string, apply func(*table.Table) (*table.Table, error), doubts func(map[string]bool)) chainLink {
		return chainLink{text, func(t *table.Table, _ int) (*table.Table, error) { return apply(t) }, doubts}
	}
	same := func(map[string]bool) {}
	switch rng.IntN(20) {
	case 0:
		return plain("Rename "+x+" to "+to, func(t *table.Table) (*table.Table, error) { return t.Rename(x, to) },
			func(on map[string]bool) { on[x], on[to] = false, on[x] })
	case 1:
		return plain("Drop "+x, func(t *table.Table) (*table.Table, error) { return t.Drop(x) }, func(on map[string]bool) { on[x] = false })
	case 2:
		kept := slices.DeleteFunc(slices.Clone(have), func(name string) bool { return name == x })
		return plain("Select all but "+x, func(t *table.Table) (*table.Table, error) {
			return t.Select(append([]string{"y", "id", "row"}, kept...)...)
		},
			func(on map[string]bool) { on[x] = false })
	case 3:
		condition := fmt.Sprintf("id > 1 or not missing(%s)", x)
		return plain("Filter "+condition, func(t *table.Table) (*table.Table, error) { return t.Filter(condition) },
			func(on map[string]bool) { on[""] = on[""] || on[x] })
	case 4:
		code := one("1", "2", "3")
		return plain("MarkMissing "+code+" in "+x, func(t *table.Table) (*table.Table, error) { return t.MarkMissing(x, code) }, same)
	case 5:
		return plain("AsCategory "+x, func(t *table.Table) (*table.Table, error) { return t.AsCategory(x) },
			func(on map[string]bool) { on[x] = false }) // A stray word becomes a level.
	case 6, 7:
		formula := one("mod(id, 5)", "mod(row, 7)", "mod(id, 3)")
		return plain("With "+to+" = "+formula, func(t *table.Table) (*table.Table, error) { return t.With(table.Numbers(to, chainValues(t, formula))) }, same)
	case 8:
		// The other table has had all the steps so far, or has missed the last.
		steps := max(0, len(c.links)-rng.IntN(2))
		offset := 100 << len(c.links)
		return chainLink{fmt.Sprint("Append after ", steps, " steps"), func(t *table.Table, first int) (*table.Table, error) {
			other, err := c.build(steps, first+offset, 4)
			if err != nil {
				return nil, err
			}
			if !slices.Equal(slices.Sorted(slices.Values(t.Names())), slices.Sorted(slices.Values(other.Names()))) {
				return nil, errors.New("the fit would see gaps where new rows have values")
			}
			return t.Append(other)
		}, same}
	case 9, 10:
		summary, to := one("sum(c)", "max(a)", "count()", "first(c)"), one(chainNames...)
		return chainLink{"Join " + to + " = " + summary, func(t *table.Table, first int) (*table.Table, error) {
			history := must(chainFile(first, chainCustomers, 1).Summarise([]string{"id"}, to+" = "+summary))
			return t.Join(history, "id")
		}, func(on map[string]bool) { on[to] = strings.HasSuffix(summary, "(c)") }}
	case 11:
		summaries := []string{"row = first(row)", fmt.Sprintf("%s = %s(%s)", to, one("sum", "mean", "max", "last"), x)}
		return plain("Summarise "+summaries[1], func(t *table.Table) (*table.Table, error) {
			return t.Summarise([]string{"id", "y"}, summaries...)
		}, func(on map[string]bool) {
			rows, summed := on[""], on[x]
			clear(on)
			on[""], on[to] = rows, summed
		})
	}
	formula := strings.NewReplacer("X", x, "Z", z).Replace(one("2 * X + 1", "2 * X + 1", "9 - X", "Z - X / 2", "X == 2"))
	return plain("Derive "+to+" = "+formula, func(t *table.Table) (*table.Table, error) { return t.Derive(to, formula) },
		func(on map[string]bool) { on[to] = on[x] || on[z] && strings.HasPrefix(formula, z+" - ") })
}

func chainCalls(links []chainLink, names ...string) bool {
	return slices.ContainsFunc(links, func(l chainLink) bool { return slices.Contains(names, strings.Fields(l.text)[0]) })
}

// isWithinReach reports whether the rest of the steps are of the kinds that a recipe holds.
func (c *chain) isWithinReach(steps int) bool {
	return !chainCalls(c.links[steps:], "With", "Join", "Summarise")
}

// mustDecide reports whether a rule knows enough to take the rest of the steps. It cannot
// tell the stage of a column from Go, nor follow appended tables that were made differently.
func (c *chain) mustDecide(steps int) bool {
	return steps == len(c.links) || c.isWithinReach(steps) && !c.inGo && !chainCalls(c.links, "With") && !chainCalls(c.links[steps:], "Append")
}

func (c *chain) String() string {
	text := fmt.Sprint("built in Go: ", c.inGo)
	for k, l := range c.links {
		text += fmt.Sprintf("\n%d. %s", k+1, l.text)
	}
	return text
}

// drawChain returns a chain and its table, and checks the warnings after each step.
func drawChain(t *testing.T, rng *rand.Rand) (*chain, *table.Table) {
	t.Helper()
	predictors := func(data *table.Table) []string { return must(data.Drop("row", "id", "y")).Names() }
	c := &chain{inGo: rng.IntN(4) == 0}
	data, doubted := must(c.build(0, 0, chainCustomers)), map[string]bool{"c": !c.inGo}
	for range 1 + rng.IntN(9) {
		l := c.draw(rng, predictors(data))
		next, err := l.apply(data, 0)
		if err != nil || len(predictors(next)) == 0 {
			continue // It does not fit this table.
		}
		c.links, data = append(c.links, l), next
		l.doubts(doubted)
		if slices.Contains(slices.Collect(maps.Values(doubted)), true) && !strings.Contains(strings.Join(data.Warnings(), ""), "2OO") {
			t.Errorf("the warning of a stray word is lost, and there are only %q; %s", data.Warnings(), c)
			break
		}
	}
	return c, data
}

// chainDecisions returns the decision and the forecast for each row, by its number.
func chainDecisions(rule *pbnb.Rule, rows *table.Table) (map[float64]string, error) {
	decisions, err := rule.Decide(rows)
	if err != nil {
		return nil, err
	}
	forecasts, found := must(rule.Forecast(rows)), map[float64]string{}
	for i, row := range chainValues(rows, "row") {
		found[row] = fmt.Sprint(decisions[i], forecasts[i])
	}
	return found, nil
}

func TestRowsFromAnyStepOfAChainGetTheFitsDecisionsOrAnError(t *testing.T) {
	learner := pbnb.ML(pbnb.Utility().Outcome("y", "1", "0").ZeroOne()).Exclude("row", "id")
	path := filepath.Join(t.TempDir(), "rule")
	var tables, refused int
	for seed := range uint64(150) {
		c, data := drawChain(t, rand.New(rand.NewPCG(seed, 27)))
		fit := must(learner.Fit(t.Context(), data))
		if err := fit.Save(path); err != nil {
			t.Fatal(err)
		}
		rule := must(pbnb.Load(path))
		// The fit's values are read as they stand, so that no recipe has a say in what is right.
		want := must(chainDecisions(must(learner.Fit(t.Context(), withoutHistory(data))).Rule, withoutHistory(data)))
		for steps := range len(c.links) + 1 {
			rows, err := c.build(steps, 0, chainCustomers/2)
			if err != nil {
				break // These few rows lack a level that a formula names.
			}
			got, err := chainDecisions(rule, rows)
			if err != nil && c.mustDecide(steps) {
				t.Errorf("seed %d: rows after %d steps are refused for no reason: %v; %s", seed, steps, err, c)
			}
			if c.isWithinReach(steps) && steps < len(c.links) {
				tables, refused = tables+1, refused+oneIf(err != nil)
			}
			if err != nil {
				continue
			}
			again := must(chainDecisions(rule, must(rule.Recipe().Apply(rows, rule.Columns()...))))
			for row, verdict := range got {
				if right, fitted := want[row]; fitted && verdict != right || verdict != again[row] {
					t.Errorf("seed %d: after %d steps row %g gets %s, then %s, and from the fit %s; %s", seed, steps, row, verdict, again[row], right, c)
					break
				}
			}
		}
	}
	if tables < 200 || refused > tables/4 {
		t.Errorf("%d of %d unfinished tables within a recipe's reach were refused", refused, tables)
	}
}

// withoutHistory returns a table's values, without their history.
func withoutHistory(t *table.Table) *table.Table {
	columns := t.Columns()
	for j, c := range columns {
		numbers, texts := make([]float64, c.Len()), make([]string, c.Len())
		for i := range c.Len() {
			numbers[i], texts[i] = c.Float(i), c.Text(i)
		}
		columns[j] = table.Numbers(c.Name(), numbers)
		if c.Kind() == table.Category {
			columns[j] = table.Categories(c.Name(), texts)
		}
	}
	return must(table.New(columns...))
}
