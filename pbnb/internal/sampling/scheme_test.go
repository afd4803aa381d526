package sampling

import (
	"slices"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func unitsOf(t *testing.T, kind Kind, n, size int) Units {
	t.Helper()
	keys := make([]float64, n)
	for i := range keys {
		keys[i] = float64(i * 7 % n / size) // Scattered, since n is no multiple of 7.
	}
	data, _ := table.New(table.Numbers("key", keys))
	u, err := Scheme{kind, 0.3, "key"}.Units(data)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestEachRowIsTestedOnceAndTrainedOnOtherwise(t *testing.T) {
	for n := 1; n < 13; n++ {
		tested := make([]int, n)
		for _, fold := range unitsOf(t, None, n, 1).Folds(Stream(1, "folds"), 5, nil) {
			if size := len(fold.Test); size == 0 || size < n/5 || size > n/5+1 || size+len(fold.Train) != n {
				t.Errorf("%d rows: fold %v", n, fold)
			}
			for _, i := range fold.Test {
				if tested[i]++; slices.Contains(fold.Train, i) {
					t.Errorf("%d rows: row %d is on both sides", n, i)
				}
			}
		}
		if !slices.Equal(tested, slices.Repeat([]int{1}, n)) {
			t.Errorf("rows were tested %v times", tested)
		}
	}
}

func TestEveryDivisionKeepsUnitsWholeAndTimeInOrder(t *testing.T) {
	for _, kind := range []Kind{Last, ByGroup, ByTime} {
		all := unitsOf(t, kind, 200, 6)
		check := func(what string, u Units, before, after []int) {
			a, b := Pick(u.keys, before), Pick(u.keys, after)
			shared := slices.ContainsFunc(a, func(key float64) bool { return slices.Contains(b, key) })
			if len(a) == 0 || len(b) == 0 || shared || kind.Ordered() && slices.Max(a) > slices.Min(b) {
				t.Errorf("kind %d, %s: the units %v against %v", kind, what, a, b)
			}
		}
		fitted, held := Scheme{Kind: kind, Share: 0.3}.Holdout(all, 1, nil)
		check("holdout", all, fitted, held)
		inner := all.Rows(fitted)
		preparation, certified := inner.Cut(Stream(1, "preparation"), 40)
		check("preparation", inner, preparation, certified)
		folds := inner.Folds(Stream(1, "folds"), 5, nil)
		for _, fold := range folds {
			check("fold", inner, fold.Train, fold.Test)
		}
		if len(folds) < 4 || len(preparation) < 34 || len(preparation) > 46 {
			t.Errorf("kind %d: %d folds, and %d preparation rows", kind, len(folds), len(preparation))
		}
	}
}
