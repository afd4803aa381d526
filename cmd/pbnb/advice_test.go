package main

// The library words its messages without knowing which command will print them, and
// a rule's file carries caveats from fit to certify. So a message may name a flag
// alone only if every command that can print it has that flag. Any other flag is
// written with its command, as in "pbnb fit --exclude". These tests hold every text
// in the library to that, and invoke holds what the commands print.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var namedFlag = regexp.MustCompile(`(?:pbnb (\w+) |((?i:sbatch)) |[^\w-]|^)--([a-z][a-z-]*)`)

// certifyRule stands for the form of certify that is given a rule, and so takes fewer flags.
const certifyRule = "certify RULE"

func hasFlag(command, name string) bool {
	if command == certifyRule {
		flags := certifyCommand().flags()
		return flags.lookup(name) != nil && !slices.Contains(flags.within(columnOnly...), flags.lookup(name))
	}
	cmd, err := commandNamed(command)
	return err == nil && cmd.flags().lookup(name) != nil
}

// printerOf returns the command, or the form of it, that a command line runs.
func printerOf(args []string) string {
	ofColumnOrHelp := func(arg string) bool {
		return slices.Contains([]string{"--probabilities", "--decisions", "--help", "-h"}, arg)
	}
	if args[0] == "certify" && !slices.ContainsFunc(args, ofColumnOrHelp) {
		return certifyRule
	}
	return args[0]
}

// lackedFlags lists the flags that a text names, and that a command which prints it lacks.
func lackedFlags(text string, printers ...string) (lacked []string) {
	for _, match := range namedFlag.FindAllStringSubmatch(text, -1) {
		owners, name := printers, match[3]
		if match[1] != "" {
			owners = match[1:2]
		}
		for _, command := range owners {
			if match[2] == "" && !hasFlag(command, name) {
				lacked = append(lacked, command+" has no --"+name)
			}
		}
	}
	return lacked
}

// printersOf returns the commands that may print a text from a folder of the library.
// Package payoff serves decide too, in the few messages that a test below brings out.
func printersOf(folder string) []string {
	within := func(names ...string) bool {
		return slices.ContainsFunc(strings.Split(folder, "/"), func(part string) bool { return slices.Contains(names, part) })
	}
	switch {
	case within("study"):
		return []string{"study"}
	case within("table", "cells", "formula", "store", "disk", "rule", "encode", "explain"):
		return []string{"fit", certifyRule, "decide"}
	}
	return []string{"fit", certifyRule}
}

func TestTheLibraryNamesOnlyFlagsThatItsCommandsHave(t *testing.T) {
	const checkout = "../.."
	files, named := token.NewFileSet(), 0
	check := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, filepath.Join(checkout, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text := must(strconv.Unquote(literal.Value))
				named += len(namedFlag.FindAllString(text, -1))
				for _, lacked := range lackedFlags(text, printersOf(path.Dir(name))...) {
					t.Errorf("%s: %s", files.Position(literal.Pos()), lacked)
				}
			}
		}
		return nil
	}
	for _, top := range []string{"pbnb", "render", "sampler"} {
		if err := fs.WalkDir(os.DirFS(checkout), top, check); err != nil {
			t.Fatal(err)
		}
	}
	if named == 0 {
		t.Error("no text names a flag, so nothing was checked")
	}
}

func TestLackedFlagsAreFound(t *testing.T) {
	const text = "--keep it, (--filter) or pbnb fit --blind, not pbnb lab --blind; sbatch --array=1; a--b"
	want := []string{"decide has no --filter", "lab has no --blind"}
	if got := lackedFlags(text, "decide"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHelpNamesOnlyTheCommandsOwnFlags(t *testing.T) {
	for _, cmd := range commands() {
		if _, out, _ := invoke(t, cmd.name, "-h"); !strings.Contains(out, cmd.summary) {
			t.Errorf("%s: its help is %q", cmd.name, out)
		}
	}
}

func TestAdviceFitsTheCommandThatGivesIt(t *testing.T) {
	rule, blind := filepath.Join(t.TempDir(), "rule"), filepath.Join(t.TempDir(), "blind")
	fit := []string{"fit", "-", "--outcome", "y=1", "--predictors", "x", "--tp", "w", "--fp", "-1"}
	for _, more := range [][]string{{"--save", rule}, {"--save", blind, "--blind"}} {
		if status, _, log := invokeOn(t, campaign(1), slices.Concat(fit, more, []string{"--filter", "day < '2025-03-03'"})...); status != 0 {
			t.Fatal(log)
		}
	}
	const unpaid = "2025-03-21,c,,0.5,none,1,1,act\n2025-03-21,d,,0.5,none,1,0,act\n"
	for _, c := range []struct {
		more string
		args []string
		want string
	}{
		{unpaid, fit, "--filter"},
		{unpaid, []string{"certify", rule, "-"}, "--filter"},
		{unpaid, []string{"decide", rule, "-"}, `no value in column "w"`},
		{"", []string{"certify", blind, "-"}, "pbnb fit --max-regret"},
	} {
		if _, out, log := invokeOn(t, campaign(2)+c.more, c.args...); !strings.Contains(out+log, c.want) {
			t.Errorf("%s printed no %q:\n%s%s", c.args[0], c.want, out, log)
		}
	}
}
