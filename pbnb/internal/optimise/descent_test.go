package optimise

import (
	"errors"
	"math"
	"testing"

	"github.com/pbnb/pbnb/pbnb/job"
)

func bowl(x, gradient []float64) (float64, error) {
	gradient[0], gradient[1] = 2*(x[0]-3), 200*(x[1]+1)
	return 1 + (x[0]-3)*(x[0]-3) + 100*(x[1]+1)*(x[1]+1), nil
}

func TestMinimiseFindsTheBottomOfABowl(t *testing.T) {
	x, err := Minimise(t.Context(), bowl, []float64{0, 0}, 30, job.Options{})
	if err != nil || !(math.Hypot(x[0]-3, x[1]+1) <= 1e-4) {
		t.Errorf("got %v and %v, want [3 -1]", x, err)
	}
}

func TestUntilFollowsRosenbrocksValleyPastAHole(t *testing.T) {
	var holes int
	valley := func(x, gradient []float64) (float64, error) {
		if x[1] > 1.3 {
			holes++
			return math.NaN(), nil
		}
		a, b := 1-x[0], x[1]-x[0]*x[0]
		gradient[0], gradient[1] = -2*a-400*b*x[0], 200*b
		return a*a + 100*b*b, nil
	}
	x, err := Until(t.Context(), valley, []float64{-1.2, 1}, Limits{Steps: 60, Patience: 3})
	if err != nil || holes == 0 || !(math.Hypot(x[0]-1, x[1]-1) < 1e-6) {
		t.Errorf("got %v and %v after %d holes, want [1 1]", x, err, holes)
	}
}

func TestMinimiseStopsAtTheFirstError(t *testing.T) {
	broken, calls := errors.New("broken"), 0
	_, err := Minimise(t.Context(), func(x, gradient []float64) (float64, error) {
		if calls++; calls == 3 {
			return 0, broken
		}
		return bowl(x, gradient)
	}, []float64{0, 0}, 30, job.Options{})
	if !errors.Is(err, broken) || calls != 3 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}
