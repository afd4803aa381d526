package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestCompletionKnowsCommandsFlagsFilesAndColumns(t *testing.T) {
	t.Chdir(t.TempDir())
	long := "Status,Amount,Age,$(date)\n" + strings.Repeat("good,1250,30,1\n", 30000) // Only its start is read.
	if err := os.WriteFile("loans.csv", []byte(long), 0o600); err != nil {
		t.Fatal(err)
	}
	const noFile, unfinished = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	for _, c := range []struct {
		line      string
		want      []string
		directive cobra.ShellCompDirective
	}{
		{"dec", []string{"decide"}, noFile},
		{"help ba", []string{"backtest"}, noFile},
		{"completion z", []string{"zsh"}, noFile},
		{"fit --min-", []string{"--min-precision", "--min-recall"}, noFile},
		{"fit ", nil, cobra.ShellCompDirectiveDefault},
		{"decide loans.rule ", nil, cobra.ShellCompDirectiveDefault},
		{"fit loans.csv ", nil, noFile},
		{"fit loans.csv --save ", nil, cobra.ShellCompDirectiveDefault},
		{"init ", nil, cobra.ShellCompDirectiveFilterDirs},
		{"study --dir ", nil, cobra.ShellCompDirectiveFilterDirs},
		{"fit loans.csv --tp ", nil, noFile},
		{"fit loans.csv --decimal ", []string{"point", "comma"}, noFile},
		{"fit loans.csv --time ", []string{"Status", "Amount", "Age"}, noFile},
		{"fit loans.csv --outcome S", []string{"Status="}, unfinished},
		{"decide loans.rule loans.csv --keep Status,A", []string{"Status,Amount", "Status,Age"}, unfinished},
		{"fit --time ", nil, noFile},
		{"fit " + filepath.Join("no", "file") + " --time ", nil, noFile},
	} {
		var out, log strings.Builder
		status := run(t.Context(), console{out: &out, err: &log}, strings.Split(cobra.ShellCompNoDescRequestCmd+" "+c.line, " "))
		if want := append(c.want, fmt.Sprint(":", c.directive)); status != 0 || !slices.Equal(strings.Fields(out.String()), want) {
			t.Errorf("%q: status %d and %q, want %q", c.line, status, out.String(), want)
		}
	}
}

func TestCompletionDescribesAFlagInPlainWords(t *testing.T) {
	var out, log strings.Builder
	run(t.Context(), console{out: &out, err: &log}, []string{cobra.ShellCompRequestCmd, "fit", "--sav"})
	if want := "--save\tsave the rule to this file\n"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestEachShellGetsItsOwnScript(t *testing.T) {
	for _, shell := range shells {
		var out, log strings.Builder
		status := run(t.Context(), console{out: &out, err: &log}, []string{"completion", shell})
		if status != 0 || !strings.Contains(out.String(), "# "+shell+" completion") {
			t.Errorf("%s: status %d, %.80q and %q", shell, status, out.String(), log.String())
		}
	}
}
