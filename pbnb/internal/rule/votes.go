package rule

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Votes is what a policy makes of some cases.
type Votes struct {
	// Shares holds each case's weight on the first action: that of the voters, or under a
	// policy that decides by probabilities, its chance.
	Shares []float64
	// Choices holds the chance of each action, were there no ceilings.
	Choices payoff.Acts
	// Undecided marks the cases on which a ceiling bars a choice. It may be nil for none.
	Undecided []bool
	// Drawn is true if the policy may leave a choice to chance, whether or not it did here.
	Drawn bool
}

// VotesFor returns the votes of a rule that takes the given actions for sure, out of so many.
func VotesFor(taken []int, actions int) Votes {
	choices := payoff.Taking(taken, actions)
	return Votes{Shares: choices[0], Choices: choices}
}

// Decided reports whether case i gets an action.
func (v Votes) Decided(i int) bool { return v.Undecided == nil || !v.Undecided[i] }

// Acts returns what the rule does.
func (v Votes) Acts() payoff.Acts { return v.Choices.Without(v.Undecided) }

// Randomised returns what the rule would do if it followed one voter, drawn by weight, in place
// of their majority.
func (v Votes) Randomised() payoff.Acts {
	if len(v.Choices) > 2 {
		return v.Choices
	}
	return payoff.Between(v.Shares, 2)
}

// Rows returns the votes on some of the cases.
func (v Votes) Rows(rows []int) Votes {
	return Votes{sampling.Pick(v.Shares, rows), v.Choices.Rows(rows), sampling.Pick(v.Undecided, rows), v.Drawn}
}

// As returns the votes in terms of other actions, which must include their own. The main two
// are matched by place, unless byName.
func (v Votes) As(own, other payoff.Spec, byName bool) (Votes, error) {
	choices := payoff.NoActs(len(other.Names()), len(v.Shares))
	taken := make([]bool, len(choices))
	for action, name := range own.Names() {
		place := action
		if byName || action > 1 {
			place = payoff.LabelIndex(other.Names(), name)
		}
		if place < 0 || taken[place] {
			return v, fmt.Errorf("its actions are %s, and those of the payoffs %s: name them alike with Actions and Also",
				setting.List(own.Names()), setting.List(other.Names()))
		}
		if action == 0 && place != 0 {
			v.Shares = nil // A tie has gone to one of the rule's own actions, so 1 − share will not do.
		}
		choices[place], taken[place] = v.Choices[action], true
	}
	if v.Shares == nil {
		v.Shares = choices[0]
	}
	v.Choices = choices
	return v, nil
}

// Taken returns the action that each case gets, were there no ceilings.
//
// One that is left to chance is drawn by a hash of the seed and its key, so that it does not
// depend on the other cases. Those without a key take turns with the others that have the same
// chances, so that each action gets its share of them, as nearly as can be.
func (v Votes) Taken(keys *table.Column, seed uint64) []int {
	taken, turns := make([]int, len(v.Shares)), map[string]float64{}
	for i := range taken {
		switch {
		case !v.Choices.Mixed(i):
			taken[i] = v.Choices.Likeliest(i)
		case keys != nil && !keys.IsMissing(i):
			hash := sha256.Sum256([]byte(KeyPrefix(seed) + keys.Text(i)))
			taken[i] = Pick(v.Choices, i, float64(binary.BigEndian.Uint32(hash[:]))/(1<<32))
		default:
			chances := slices.Concat(v.Choices.Rows([]int{i})...)
			kind := fmt.Sprint(chances)
			turns[kind]++
			taken[i] = inTurn(chances, turns[kind])
		}
	}
	return taken
}

// KeyPrefix comes before a key in the text that is hashed.
func KeyPrefix(seed uint64) string { return fmt.Sprintf("%d:", seed) }

// inTurn returns the action of the case that is number turn, from 1, among those with these chances.
// The first action has had its share of the cases so far, to the nearest whole one. The second has had
// its share of the rest, and so on. No case need know what another got, so SQL can do the same.
func inTurn(chances []float64, turn float64) int {
	for action, chance := range chances {
		left := 0.0
		for _, later := range chances[action:] {
			left += later
		}
		had := func(cases float64) float64 { return math.Floor(float64(cases*(chance/left)) + 0.5) }
		if had(turn) > had(turn-1) {
			return action
		}
		turn -= had(turn)
	}
	panic("the last action with a chance takes every case that is left")
}

// Pick returns the action on row i at which its chances, added in order, pass a number from 0 to 1.
func Pick(acts payoff.Acts, i int, uniform float64) int {
	reached := 0.0
	for action, chances := range acts {
		reached += chances[i]
		if uniform < reached {
			return action
		}
	}
	return acts.Likeliest(i) // Rounding left their sum below 1.
}
