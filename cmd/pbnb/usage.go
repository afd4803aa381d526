package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// This file says what is wrong with the words of a command line, and what was probably meant.

// usageError is a mistake in those words.
type usageError string

func (e usageError) Error() string { return string(e) }

const quoteAdvice = "put quotes around a formula or a name with spaces"

// whereToLook is the line that follows a usageError.
func whereToLook(cmd *cobra.Command) string {
	if !cmd.HasParent() || cmd.Name() == "help" {
		return `Run "pbnb help" for the commands.`
	}
	return fmt.Sprintf(`Run "pbnb help %s" for its flags.`, cmd.Name())
}

func (cmd command) checkOperands(operands []string) error {
	all := strings.Fields(cmd.operands)
	needed := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return strings.HasPrefix(name, "[") })
	switch {
	case len(operands) < len(needed):
		return usageError("missing " + strings.Join(needed[len(operands):], " and "))
	case len(operands) > len(all):
		return usageError(fmt.Sprintf("unexpected argument %q; %s", operands[len(all)], quoteAdvice))
	}
	return nil
}

func unknownCommand(name string) error {
	message := fmt.Sprintf("there is no command %q", name)
	if near := nearest(name, commandNames()); near != nil {
		message += fmt.Sprintf(`; did you mean "%s"?`, strings.Join(near, `" or "`))
	}
	return usageError(message)
}

func commandNames() (all []string) {
	for _, cmd := range commands() {
		all = append(all, cmd.name)
	}
	return all
}

// flagMistake words an error that pflag found in args.
func flagMistake(cmd *cobra.Command, args []string, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usageError(fmt.Sprintf("--%s %q: %s", invalid.GetFlag().Name, invalid.GetValue(), wanted(invalid)))
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError(err.Error())
	}
	letters := unknown.GetSpecifiedShortnames()
	if letters == "" {
		return unknownFlag(cmd, "--", unknown.GetSpecifiedName())
	}
	// To pflag, -holdout is -h and then the unknown letters "oldout".
	for _, arg := range args {
		if strings.HasPrefix(arg, "-h") && strings.TrimLeft(arg[1:], "h") == letters {
			letters = arg[1:]
		}
	}
	name, _, _ := strings.Cut(letters, "=")
	return unknownFlag(cmd, "-", name)
}

// wanted says what a flag takes. For its own types, pflag would quote the errors of strconv.
func wanted(invalid *pflag.InvalidValueError) string {
	switch invalid.GetFlag().Value.Type() {
	case "bool", "boolfunc":
		return "want true or false"
	case "int":
		return "want a whole number"
	case "uint64":
		return "want a whole number, from 0 up"
	}
	return invalid.Unwrap().Error()
}

// unknownFlag explains a name that was written after one dash or two.
func unknownFlag(cmd *cobra.Command, dashes, name string) error {
	if dashes == "-" && cmd.Flags().Lookup(name) != nil {
		return usageError(fmt.Sprintf("write --%s with two dashes", name))
	}
	message := "there is no flag " + dashes + name
	var own, owners []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { own = append(own, flag.Name) })
	for _, other := range commands() {
		if other.flags().lookup(name) != nil {
			owners = append(owners, "pbnb "+other.name)
		}
	}
	near := nearest(name, own)
	switch {
	case dashes == "-" && strings.IndexAny(name, "0123456789.") == 0:
		message += "; a negative number must follow its flag, and you must " + quoteAdvice
	case !cmd.HasParent() && slices.Contains(commandNames(), name):
		message += fmt.Sprintf(`; did you mean "pbnb %s"?`, name)
	case near != nil:
		message += fmt.Sprintf("; did you mean --%s?", strings.Join(near, " or --"))
	case owners != nil:
		message += " here; it belongs to " + strings.Join(owners, ", ")
	}
	return usageError(message)
}

// nearest returns the choices that a word begins or ends, or else the closest of those for which
// it may be a slip.
func nearest(word string, choices []string) (near []string) {
	word = strings.ToLower(word)
	for _, choice := range choices {
		if len(word) > 2 && (strings.HasPrefix(choice, word) || strings.HasSuffix(choice, "-"+word)) {
			near = append(near, choice)
		}
	}
	if near != nil {
		return near
	}
	least := 2 // Two letters that have changed places count as two slips.
	for _, choice := range choices {
		switch d := levenshtein.ComputeDistance(word, choice); {
		case d >= min(len(word), len(choice)):
		case d < least:
			near, least = []string{choice}, d
		case d == least:
			near = append(near, choice)
		}
	}
	return near
}
