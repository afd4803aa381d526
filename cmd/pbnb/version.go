package main

import (
	"context"
	"fmt"

	"github.com/pbnb/pbnb/pbnb"
)

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version",
		examples: "pbnb version",
		define:   func(flagSets) action { return printVersion },
	}
}

func printVersion(_ context.Context, c console, _ []string) error {
	_, err := fmt.Fprintln(c.out, "pbnb", pbnb.Version())
	return err
}
