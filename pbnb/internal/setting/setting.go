// Package setting checks what a builder was told, and words the message if it is wrong.
package setting

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Confidence checks the argument of a builder's Confidence method.
func Confidence(level float64) error {
	if delta := 1 - level; !(delta > 0 && delta < 1) {
		return fmt.Errorf("Confidence(%g): want a probability between 0 and 1, such as 0.95", level)
	}
	return nil
}

// Context returns ctx, or one that never ends if it is nil.
func Context(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

type testedKey struct{}

// Tested marks the context of a fit that its caller tests on other rows, as comparisons
// and studies do. Such a fit sets no rows aside for a certificate unless it is told to. The
// mark travels in the context so that it passes through a user's learner that wraps ours.
func Tested(ctx context.Context) context.Context {
	return context.WithValue(Context(ctx), testedKey{}, true)
}

// IsTested reports whether a context has the mark of [Tested].
func IsTested(ctx context.Context) bool { return Context(ctx).Value(testedKey{}) != nil }

// Among reports whether a list names a column, in any letter case.
func Among(names []string, column string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column) })
}
