package main

import (
	"context"
	"io"
	"strings"
	"testing"
)

// mistake runs a command line. Unlike invoke, it lets the message name a flag that the command lacks.
func mistake(t *testing.T, in string, args ...string) (status int, log string) {
	var stdout, stderr strings.Builder
	status = run(t.Context(), console{in: strings.NewReader(in), out: &stdout, err: &stderr}, args)
	if stdout.Len() > 0 {
		t.Errorf("%q printed %q", args, stdout.String())
	}
	return status, stderr.String()
}

func TestMistakenWordsGetASuggestion(t *testing.T) {
	for line, want := range map[string]string{
		"fti data --outcome y=1":   `pbnb: there is no command "fti"; did you mean "fit"?`,
		"cert rule data":           `did you mean "certify"?`,
		"frobnicate":               "there is no command \"frobnicate\"\nRun \"pbnb help\" for the commands.",
		"help decdie":              `did you mean "decide"?`,
		"--":                       "missing COMMAND",
		"--version":                `did you mean "pbnb version"?`,
		"fit data --outcom y=1":    "no flag --outcom; did you mean --outcome?\nRun \"pbnb help fit\" for its flags.",
		"fit data --houldout=0.5":  "did you mean --holdout?",
		"fit data --max_regret 3":  "did you mean --max-regret?",
		"fit data --precision 0.9": "did you mean --min-precision?",
		"decide rule data --blind": "it belongs to pbnb fit, pbnb backtest",
		"fit data -outcome y=1":    "write --outcome with two dashes",
		"fit data -holdout=0.5":    "write --holdout with two dashes",
		"fit data -json":           "write --json with two dashes",
		"study -n 500":             "write --n with two dashes",
		"fit -help":                "write --help with two dashes",
		"fit data -hodlout 0.5":    "no flag -hodlout; did you mean --holdout?",
		"fit data --tp 2 -3":       "a negative number must follow its flag",
		"fit data --tp":            "needs an argument: --tp",
		"fit data --seed -1":       `--seed "-1": want a whole number`,
		"fit data --day-first=si":  "want true or false",
		"fit data ---tp 1":         "---tp",
		"version 2":                `unexpected argument "2"`,
		"completion":               "missing SHELL",
		"completion tcsh":          "want one of bash, zsh, fish, powershell",
	} {
		if status, log := mistake(t, "", strings.Fields(line)...); status != 2 || !strings.Contains(log, want) {
			t.Errorf("%s: status %d and %q, want 2 and %q", line, status, log, want)
		}
	}
}

func TestWhatFollowsTwoDashesIsAnOperand(t *testing.T) {
	if status, log := mistake(t, "", "fit", "--outcome", "y=1", "--", "-odd.csv"); status != 1 || !strings.Contains(log, "-odd.csv") {
		t.Errorf("status %d: %s", status, log)
	}
}

func TestAnInterruptGivesStatus130(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	var log strings.Builder
	status := run(ctx, console{in: silent, out: io.Discard, err: &log}, []string{"fit", "-", "--outcome", "y=1"})
	if status != 130 || log.String() != "pbnb fit: stopped\n" {
		t.Errorf("status %d: %s", status, log.String())
	}
}
