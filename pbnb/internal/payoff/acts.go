package payoff

import "slices"

// Acts holds the chance with which some decisions take each action, by action and then by
// row. A row's chances add up to 1, or to 0 if it is undecided.
type Acts [][]float64

// NoActs returns acts that leave every row undecided.
func NoActs(actions, rows int) Acts {
	acts := make(Acts, actions)
	for action := range acts {
		acts[action] = make([]float64, rows)
	}
	return acts
}

// Between returns the acts that give each row the first action with its share, and else the second.
func Between(shares []float64, actions int) Acts {
	acts := NoActs(actions, len(shares))
	for i, share := range shares {
		acts[0][i], acts[1][i] = share, 1-share
	}
	return acts
}

// Taking returns the acts that give each row one action for sure.
func Taking(taken []int, actions int) Acts {
	acts := NoActs(actions, len(taken))
	for i, action := range taken {
		acts[action][i] = 1
	}
	return acts
}

// Rows returns the acts on some of the rows, which are numbered afresh.
func (a Acts) Rows(rows []int) Acts { return pickEach(a, rows) }

// Without returns the acts with the marked rows undecided. Nil marks none.
func (a Acts) Without(marked []bool) Acts { return zeroed(a, marked) }

// Likeliest returns the first of the actions that row i is most likely to get.
func (a Acts) Likeliest(i int) (best int) {
	for action, chances := range a {
		if chances[i] > a[best][i] {
			best = action
		}
	}
	return best
}

// Mixed reports whether row i's action is left to chance.
func (a Acts) Mixed(i int) bool {
	chance := a[a.Likeliest(i)][i]
	return chance > 0 && chance < 1
}

// zeroed returns some lists with 0 in each marked place.
func zeroed(lists [][]float64, marked []bool) [][]float64 {
	if !slices.Contains(marked, true) {
		return lists
	}
	lists = slices.Clone(lists)
	for k, list := range lists {
		lists[k] = slices.Clone(list)
		for i := range list {
			if marked[i] {
				lists[k][i] = 0
			}
		}
	}
	return lists
}
