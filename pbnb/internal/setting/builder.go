package setting

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Appended returns a longer copy of a builder's slice. Builders are values, so
// two variants of one base must never share spare capacity.
func Appended[T any](s []T, more ...T) []T { return append(slices.Clip(s), more...) }

// Mistakes collects a builder's mistakes, so that all are reported at once.
type Mistakes []error

// Check notes a mistake unless ok. Write ok so that NaN makes it false.
func (m *Mistakes) Check(ok bool, format string, args ...any) {
	if !ok {
		// A hint that is empty leaves its separator behind.
		m.Add(errors.New(strings.TrimSuffix(fmt.Sprintf(format, args...), "; ")))
	}
}

// Add notes an error, unless it is nil.
func (m *Mistakes) Add(err error) {
	if err != nil {
		*m = append(*m, err)
	}
}

// Err joins the mistakes, and is nil if there are none.
func (m *Mistakes) Err() error { return errors.Join(*m...) }

// FinitePositive is false for NaN.
func FinitePositive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

// Optional is a setting that remembers whether it was made, so that a zero
// given by the user is checked and not mistaken for the default.
type Optional[T any] struct {
	Value T
	Set   bool
}

// Some returns a setting that was made.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// Or returns the value, or the fallback if the setting was not made.
func (o Optional[T]) Or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// Arguments spells a list of values as they stand in a call.
func Arguments[T any](values []T) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}
