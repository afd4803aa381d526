// Package setting checks what a builder was told, and words the message if it is wrong.
package setting

import (
	"context"
	"fmt"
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
