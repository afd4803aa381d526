package ensemble

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// A code is a class's index plus one, or unscored. Two bytes a prediction
// hold 1000 voters on 100,000 rows in 200 MB.
type code = uint16

const (
	unscored   code = 0
	maxClasses      = math.MaxUint16
)

// Ballots record what each voter predicted for each row, and the truth. They
// never change once made. A prediction for a row that its voter was trained on
// says nothing of new rows, and is not kept.
type Ballots struct {
	classes, voters []string
	labels          []code   // Nil if the truth is unknown.
	votes           [][]code // By row, then voter.
	scored, wrong   []bitset // By voter.
	lossWeights     []float64
	maxLoss         float64
}

// NewBallots records predictions[i][r], voter i's class for row r.
//
// Nil classes means the distinct labels, in ascending order. Nil labels make
// ballots that serve only [Vote.Predict]. outOfBag[i][r] says that voter i was
// not trained on row r; nil means that no voter was trained on any. The bounds
// need those sets to have been chosen without looking at the data.
func NewBallots[C cmp.Ordered](classes, labels []C, predictions [][]C, outOfBag [][]bool) (*Ballots, error) {
	rows, err := checkShape(len(labels), predictions, outOfBag)
	if err != nil {
		return nil, fmt.Errorf("NewBallots: %w", err)
	}
	if len(classes) == 0 {
		classes = slices.Compact(slices.Sorted(slices.Values(labels)))
	}
	codes, err := classCodes(classes)
	if err != nil {
		return nil, fmt.Errorf("NewBallots: %w", err)
	}
	b := &Ballots{}
	b.seat(len(predictions), rows)
	for _, c := range classes {
		b.classes = append(b.classes, fmt.Sprint(c))
	}
	for r, label := range labels {
		if codes[label] == unscored {
			return nil, fmt.Errorf("NewBallots: row %d has the label %w", r+1, unknownClass(label, b.classes))
		}
		b.labels = append(b.labels, codes[label])
	}
	for r, row := range b.votes {
		for i := range row {
			if outOfBag != nil && !outOfBag[i][r] {
				continue
			}
			row[i] = codes[predictions[i][r]]
			if row[i] == unscored {
				return nil, fmt.Errorf("NewBallots: in row %d, voter %d predicts %w",
					r+1, i+1, unknownClass(predictions[i][r], b.classes))
			}
		}
	}
	b.pack()
	return b, nil
}

// seat numbers the voters and makes room for their votes.
func (b *Ballots) seat(voters, rows int) {
	b.voters = make([]string, voters)
	b.votes = make([][]code, rows)
	b.maxLoss = 1
	for i := range b.voters {
		b.voters[i] = strconv.Itoa(i + 1)
	}
	cells := make([]code, voters*rows)
	for r := range b.votes {
		b.votes[r] = cells[r*voters : (r+1)*voters]
	}
}

func checkShape[C any](labels int, predictions [][]C, outOfBag [][]bool) (rows int, err error) {
	if len(predictions) == 0 || len(predictions[0]) == 0 {
		return 0, errors.New("no predictions: want a slice for each voter, with a class for each row")
	}
	rows = labels
	if rows == 0 {
		rows = len(predictions[0])
	}
	if outOfBag != nil && len(outOfBag) != len(predictions) {
		return 0, fmt.Errorf("%d voters but %d out-of-bag masks: want a mask for each voter, or nil",
			len(predictions), len(outOfBag))
	}
	for i, p := range predictions {
		if len(p) != rows {
			return 0, fmt.Errorf("voter %d has %d predictions for %d rows: "+
				"want a slice for each voter, with a class for each row", i+1, len(p), rows)
		}
		if outOfBag != nil && len(outOfBag[i]) != rows {
			return 0, fmt.Errorf("voter %d has an out-of-bag mask of length %d for %d rows: want an entry for each row",
				i+1, len(outOfBag[i]), rows)
		}
	}
	return rows, nil
}

func classCodes[C cmp.Ordered](classes []C) (map[C]code, error) {
	if len(classes) == 0 {
		return nil, errors.New("no labels and no classes: give at least one of them")
	}
	if len(classes) > maxClasses {
		return nil, fmt.Errorf("%d classes: want at most %d", len(classes), maxClasses)
	}
	codes := make(map[C]code, len(classes))
	for k, c := range classes {
		if codes[c] != unscored {
			return nil, fmt.Errorf("the class %v is listed twice: list each once", c)
		}
		codes[c] = code(k + 1)
	}
	return codes, nil
}

func unknownClass(value any, classes []string) error {
	const most = 8
	listed := fmt.Sprintf("%q", classes[:min(most, len(classes))])
	if len(classes) > most {
		listed += fmt.Sprintf(" and %d more", len(classes)-most)
	}
	return fmt.Errorf("%q, which is not among the classes %s: write labels and predictions alike, or list every class",
		fmt.Sprint(value), listed)
}

// pack notes, one bit a row, where each voter is scored and where it errs.
func (b *Ballots) pack() {
	if b.labels == nil {
		return
	}
	voters := len(b.voters)
	words := (len(b.votes) + 63) / 64
	b.scored, b.wrong = make([]bitset, voters), make([]bitset, voters)
	for i := range voters {
		b.scored[i], b.wrong[i] = make(bitset, words), make(bitset, words)
	}
	halves := make([]uint64, voters)
	for first := 0; first < len(b.votes); first += 32 {
		clear(halves)
		for r := min(first+32, len(b.votes)) - 1; r >= first; r-- {
			shiftIn(halves, b.votes[r], b.labels[r])
		}
		for i, both := range halves {
			scored, differs := both&math.MaxUint32, both>>32
			b.scored[i][first/64] |= scored << (first % 64)
			b.wrong[i][first/64] |= (scored & differs) << (first % 64)
		}
	}
}

// shiftIn adds one row to each voter's two halves: to the low one whether it is
// scored, and to the high one whether it differs from the label. Adding 0xffff
// to a code carries into bit 16 unless the code is 0, so there is no branch.
func shiftIn(halves []uint64, votes []code, label code) {
	const each = 1<<32 | 1
	votes = votes[:len(halves)]
	high := uint64(label) << 32
	for i, v := range votes {
		halves[i] = halves[i]<<1 | ((uint64(v)*each^high)+0xffff*each)>>16&each
	}
}

// WithLossWeights returns ballots in which a mistake on row r costs weights[r]
// rather than 1. Only the first-order and tandem bounds then apply.
//
// maxLoss is the most that a mistake on any row could cost, and must be known
// before the data are seen. The largest weight in the sample is no such limit.
func (b *Ballots) WithLossWeights(weights []float64, maxLoss float64) (*Ballots, error) {
	if err := b.check(true); err != nil {
		return nil, fmt.Errorf("WithLossWeights: %w", err)
	}
	if !setting.FinitePositive(maxLoss) {
		return nil, fmt.Errorf("WithLossWeights: the largest loss is %g: want a finite, positive number", maxLoss)
	}
	if len(weights) != len(b.votes) {
		return nil, fmt.Errorf("WithLossWeights: %d weights for %d rows: want one for each row",
			len(weights), len(b.votes))
	}
	weighted := *b
	weighted.lossWeights = make([]float64, len(weights))
	weighted.maxLoss = maxLoss
	for r, w := range weights {
		if !(w >= 0 && w <= maxLoss) {
			return nil, fmt.Errorf("WithLossWeights: row %d has the weight %g: "+
				"want a number from 0 to the largest loss, %g", r+1, w, maxLoss)
		}
		weighted.lossWeights[r] = w / maxLoss
	}
	return &weighted, nil
}

var emptyBallots Ballots

func (b *Ballots) orEmpty() *Ballots { return cmp.Or(b, &emptyBallots) }

// Classes returns the classes as text. A tied vote goes to the first.
func (b *Ballots) Classes() []string { return slices.Clone(b.orEmpty().classes) }

func (b *Ballots) rows() int { return len(b.orEmpty().votes) }

func (b *Ballots) check(needLabels bool) error {
	if b.rows() == 0 {
		return errors.New("no ballots: make them with NewBallots, ReadCSV or a Forest")
	}
	if needLabels && b.labels == nil {
		return errors.New("the ballots have no labels: give each row's true class")
	}
	return nil
}

// winners returns each row's class of most weight among the voters scored on
// it, or unscored if they have none.
func (b *Ballots) winners(weights []float64) []code {
	won := make([]code, len(b.votes))
	tally := make([]float64, len(b.classes)+1)
	for r, row := range b.votes {
		clear(tally)
		for i, v := range row {
			tally[v] += weights[i]
		}
		tally[unscored] = 0
		won[r] = code(slices.Index(tally, slices.Max(tally)))
	}
	return won
}

// meanLoss returns the mean loss of the winners, over the rows that have one.
func (b *Ballots) meanLoss(winners []code) float64 {
	var sum, rows float64
	for r, w := range winners {
		if w == unscored {
			continue
		}
		rows++
		switch {
		case w == b.labels[r]:
		case b.lossWeights != nil:
			sum += b.lossWeights[r]
		default:
			sum++
		}
	}
	return sum / max(rows, 1) * b.maxLoss
}
