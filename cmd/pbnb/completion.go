package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pbnb/pbnb/pbnb/table"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "SHELL",
		summary:  "Print a script that completes commands, flags and columns",
		details:  "SHELL is bash, zsh, fish or powershell. Bash needs the package bash-completion.",
		examples: `
# Put your shell's line in its start-up file: ~/.bashrc, ~/.zshrc, config.fish or $PROFILE.
eval "$(pbnb completion bash)"
eval "$(pbnb completion zsh)"
pbnb completion fish | source
pbnb completion powershell | Out-String | Invoke-Expression`,
		define: func(flagSets) action { return printCompletion },
	}
}

func printCompletion(_ context.Context, c console, operands []string) error {
	root := newRoot(c, nil)
	switch operands[0] {
	case "bash":
		return root.GenBashCompletionV2(c.out, true)
	case "zsh":
		return root.GenZshCompletion(c.out)
	case "fish":
		return root.GenFishCompletion(c.out, true)
	case "powershell":
		return root.GenPowerShellCompletionWithDesc(c.out)
	}
	return usageError(fmt.Sprintf("there is no script for %q: want one of %s", operands[0], strings.Join(shells, ", ")))
}

const offered = "pbnb-offered" // The annotation that holds a flag's usual values.

// offer has the shell complete a flag with some values. It does not refuse others.
func offer(flags *pflag.FlagSet, name string, values ...string) {
	flags.Lookup(name).Annotations = map[string][]string{offered: values}
}

// addCompletion tells a command's parser what may stand for each operand and each flag's value.
func (cmd command) addCompletion(parser *cobra.Command) {
	parser.ValidArgsFunction = func(_ *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
		operands := strings.Fields(cmd.operands)
		if len(before) >= len(operands) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completerOf(strings.Trim(operands[len(before)], "[]"))(parser, before, typed)
	}
	parser.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		flag.Usage = usage // A shell shows it as it stands. Help has flags of its own.
		complete := completerOf(placeholder)
		if values := flag.Annotations[offered]; values != nil {
			complete = oneOf(values)
		}
		_ = parser.RegisterFlagCompletionFunc(flag.Name, complete) // The flag is there, and has no other.
	})
}

// completerOf completes what help calls by this word.
func completerOf(placeholder string) cobra.CompletionFunc {
	switch placeholder {
	case "DATA", "RULE", "file":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "FOLDER", "folder":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "COMMAND":
		return oneOf(commandNames())
	case "SHELL":
		return oneOf(shells)
	case "column", "incumbent":
		return completeColumn
	case "columns":
		return completeColumns
	case "COLUMN=VALUE", "COLUMN=CODE", "COLUMN=D":
		return completeColumnAndSign
	}
	return cobra.NoFileCompletions
}

func oneOf(values []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return beginning(typed, values), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeColumn(_ *cobra.Command, operands []string, typed string) ([]string, cobra.ShellCompDirective) {
	return beginning(typed, columnsOf(operands)), cobra.ShellCompDirectiveNoFileComp
}

// completeColumns completes the last name in A,B.
func completeColumns(_ *cobra.Command, operands []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndexByte(typed, ',')+1]
	var lists []string
	for _, name := range columnsOf(operands) {
		lists = append(lists, earlier+name)
	}
	return beginning(typed, lists), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeColumnAndSign completes COLUMN=, and leaves the rest to be typed.
func completeColumnAndSign(_ *cobra.Command, operands []string, typed string) ([]string, cobra.ShellCompDirective) {
	var starts []string
	for _, name := range columnsOf(operands) {
		starts = append(starts, name+"=")
	}
	return beginning(typed, starts), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func beginning(typed string, choices []string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, typed) })
}

// columnsOf returns the names in the last operand, which is the data. Someone is waiting at
// the keyboard, so it reads only the start of the file, and finds none if that is no table.
func columnsOf(operands []string) []string {
	const most = 1 << 18
	if len(operands) == 0 {
		return nil
	}
	path := operands[len(operands)-1]
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil // Opening a pipe could block, and reading would empty it.
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // It was only read.
	start, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return nil
	}
	if len(start) == most {
		start = start[:bytes.LastIndexByte(start, '\n')+1]
	}
	data, err := table.Parse(bytes.NewReader(start))
	if err != nil {
		return nil
	}
	// The shells' scripts evaluate what they are offered, and a file's names are not ours to trust.
	return slices.DeleteFunc(data.Names(), func(name string) bool { return !plainName.MatchString(name) })
}

var plainName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_. -]*$`)
