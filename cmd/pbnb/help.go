package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

func helpCommand() command {
	return command{
		name:     "help",
		operands: "[COMMAND]",
		summary:  "Show a command's flags and examples",
		examples: "pbnb help fit",
		define:   func(flagSets) action { return help },
	}
}

func help(_ context.Context, c console, operands []string) error {
	if len(operands) == 0 {
		printOverview(c.out)
		return nil
	}
	cmd, err := commandNamed(operands[0])
	if err != nil {
		return err
	}
	cmd.printHelp(c.out)
	return nil
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "pbnb learns yes/no decision rules whose mistakes cost different amounts, and certifies them.\n\n")
	fmt.Fprint(w, "Usage:\n  pbnb COMMAND [flags]\n\nCommands:\n")
	for _, group := range commandGroups() {
		fmt.Fprintf(w, "  %s\n", group.title)
		for _, cmd := range group.commands {
			fmt.Fprintf(w, "    %-11s %s\n", cmd.name, cmd.summary)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, `Start with "pbnb demo". Run "pbnb help COMMAND" for a command's flags and examples.`)
}

func (cmd command) printHelp(w io.Writer) {
	flags := cmd.flags()
	fmt.Fprintf(w, "%s.\n", cmd.summary)
	if cmd.details != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(cmd.details))
	}
	fmt.Fprintln(w, "\nUsage:")
	forms := cmd.forms
	if forms == nil {
		forms = []string{cmd.operands}
	}
	for _, form := range forms {
		line := strings.TrimSpace("pbnb " + cmd.name + " " + form)
		if len(flags) > 0 {
			line += " [flags]"
		}
		fmt.Fprintf(w, "  %s\n", line)
	}
	fmt.Fprintln(w, "\nExamples:")
	for line := range strings.SplitSeq(strings.TrimSpace(cmd.examples), "\n") {
		fmt.Fprintln(w, strings.TrimRight("  "+line, " "))
	}
	for _, t := range topics {
		if flags[t] != nil {
			fmt.Fprintf(w, "\n%s:\n%s", t, withoutBoolValues(flags[t].FlagUsagesWrapped(helpWidth(w))))
		}
	}
}

// withoutBoolValues blanks what pflag writes after every switch, and keeps the columns in line.
func withoutBoolValues(usages string) string {
	const values = "[=true|false]"
	return strings.ReplaceAll(usages, values, strings.Repeat(" ", len(values)))
}

// helpWidth returns the column at which to wrap the flags' usages.
func helpWidth(w io.Writer) int {
	const widest = 100
	if f, ok := underlying(w).(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return min(width, widest)
		}
	}
	return widest
}
