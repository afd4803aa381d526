package main

import (
	"context"
	"fmt"
	"regexp"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
	"github.com/pbnb/pbnb/cmd/pbnb/internal/paper"
)

var githubName = regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`)

func initCommand() command {
	return command{
		name:     "init",
		operands: "FOLDER",
		summary:  "Start a paper's repository: a notebook, its LaTeX and a Binder link",
		details:  "It needs Go, and never overwrites a file.",
		examples: `
pbnb init loans --github OWNER/loans`,
		define: defineInit,
	}
}

func defineInit(sets flagSets) action {
	github := sets.about(ownTopic).String("github", paper.Unnamed,
		"the `address` that the repository will have on GitHub, for the Binder link")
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

func rerunCommand() command {
	return command{
		name:    "rerun",
		summary: "Run a paper's notebooks afresh, and fail if a saved number has changed",
		details: `It needs Go. Run it in a folder that "pbnb init" made.`,
		examples: `
pbnb rerun
pbnb rerun --update`,
		define: defineRerun,
	}
}

func defineRerun(sets flagSets) action {
	var o lab.Options
	flags := sets.about(ownTopic)
	defineTools(flags, &o)
	update := flags.Bool("update", false, "save the new results, and the notebooks with their outputs")
	return func(ctx context.Context, c console, _ []string) error {
		o.Out, o.Progress = c.out, c.err
		return paper.Rerun(ctx, o, *update)
	}
}
