package main

import (
	"context"
	"flag"
	"fmt"
	"regexp"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
	"github.com/pbnb/pbnb/cmd/pbnb/internal/paper"
)

var githubName = regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`)

func defineInit(flags *flag.FlagSet) action {
	github := flags.String("github", paper.Unnamed, "the `address` that the repository will have on GitHub, for the Binder link")
	return func(ctx context.Context, c console, operands []string) error {
		if operands[0] == "" {
			return usageError("FOLDER is empty: write . for the current folder")
		}
		if !githubName.MatchString(*github) {
			return usageError(fmt.Sprintf("--github %q: want OWNER/REPOSITORY, the two names that follow github.com/ in its address", *github))
		}
		return paper.Init(ctx, operands[0], *github, c.out, c.err)
	}
}

func defineRerun(flags *flag.FlagSet) action {
	var o lab.Options
	defineTools(flags, &o)
	update := flags.Bool("update", false, "save the new results, and the notebooks with their outputs")
	return func(ctx context.Context, c console, _ []string) error {
		o.Out, o.Progress = c.out, c.err
		return paper.Rerun(ctx, o, *update)
	}
}
