package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
)

func labCommand() command {
	return command{
		name:    "lab",
		summary: "Open a paper's notebook, or else the tutorials, in JupyterLab",
		details: "It needs Go, and installs whatever else is missing.",
		examples: `
pbnb lab
pbnb lab --no-browser --port 9000`,
		define: defineLab,
	}
}

func defineLab(sets flagSets) action {
	var o lab.Options
	flags := sets.about(ownTopic)
	defineTools(flags, &o)
	flags.IntVar(&o.Port, "port", 0, "listen on this `port` of 127.0.0.1 (default the first free one from 8888)")
	flags.BoolVar(&o.NoBrowser, "no-browser", false, "only print the address")
	return func(ctx context.Context, c console, _ []string) error {
		o.Out, o.Progress, o.Serving = c.out, c.err, c.unwatch
		return lab.Run(ctx, o)
	}
}

func defineTools(flags *pflag.FlagSet, o *lab.Options) {
	flags.StringVar(&o.Tools, "tools", "", "install missing programs in this `folder` (default pbnb-lab in your cache folder)")
}
