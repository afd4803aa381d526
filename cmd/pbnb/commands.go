package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
)

// command is one verb of the command line. Its help, its completion and the check of its
// operands all follow from these fields, so a new one needs only a place in commandGroups.
type command struct {
	name     string
	operands string   // Such as "RULE DATA". One in square brackets may be left out.
	forms    []string // How to write it, if the operands alone do not say.
	summary  string   // One line, in the imperative.
	details  string   // Any more that its help says.
	examples string   // Command lines and comments, as for a shell.
	// define declares the flags, and returns what runs once they are parsed.
	define func(flagSets) action
}

type action func(ctx context.Context, c console, operands []string) error

// commandGroup is some commands under one heading of the overview.
type commandGroup struct {
	title    string
	commands []command
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"Rules", []command{demoCommand(), fitCommand(), decideCommand(), exportCommand(), certifyCommand(), backtestCommand()}},
		{"Notebooks and papers", []command{labCommand(), initCommand(), rerunCommand(), studyCommand()}},
		{"This program", []command{helpCommand(), completionCommand(), versionCommand()}},
	}
}

// commands lists them all, in the order of the overview.
func commands() (all []command) {
	for _, group := range commandGroups() {
		all = append(all, group.commands...)
	}
	return all
}

// commandNamed finds a command, or says what may have been meant.
func commandNamed(name string) (command, error) {
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, nil
		}
	}
	return command{}, unknownCommand(name)
}

// newRoot returns the parser of one command line.
func newRoot(c console, args []string) *cobra.Command {
	root := &cobra.Command{
		Use: "pbnb",
		// The root runs only if no command was recognised.
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return usageError("missing COMMAND")
			}
			return unknownCommand(words[0])
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().SetInterspersed(false) // A misspelt command is the mistake, and not the flags after it.
	root.SetArgs(args)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetHelpFunc(func(*cobra.Command, []string) { printOverview(c.out) })
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return flagMistake(cmd, args, err) })
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, cmd := range commands() {
		parser := cmd.parser(c)
		root.AddCommand(parser)
		if cmd.name == "help" {
			root.SetHelpCommand(parser) // Or cobra would add its own.
		}
	}
	return root
}

// parser returns the command as cobra knows it.
func (cmd command) parser(c console) *cobra.Command {
	flags := flagSets{}
	act := cmd.define(flags)
	checkRepeats := flags.watchRepeats()
	parser := &cobra.Command{
		Use:   cmd.name,
		Short: cmd.summary,
		Args:  func(_ *cobra.Command, operands []string) error { return cmd.checkOperands(operands) },
		RunE: func(parser *cobra.Command, operands []string) error {
			if err := checkRepeats(); err != nil {
				return err
			}
			typed := slices.Contains(operands, "-") && isTerminal(c.in) // Progress would write over the typing.
			if !c.timed || typed {
				return act(parser.Context(), c, operands)
			}
			watched := c.watched()
			defer watched.unwatch()
			return act(parser.Context(), watched, operands)
		},
	}
	for _, set := range flags {
		parser.Flags().AddFlagSet(set)
	}
	parser.SetHelpFunc(func(*cobra.Command, []string) { cmd.printHelp(c.out) })
	cmd.addCompletion(parser)
	return parser
}

// flags returns the command's flags, with none of them given.
func (cmd command) flags() flagSets {
	flags := flagSets{}
	cmd.define(flags)
	return flags
}
