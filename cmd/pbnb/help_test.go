package main

import (
	"strings"
	"testing"
)

func TestHelpListsEveryCommandAndFlag(t *testing.T) {
	_, overview, _ := invoke(t, "help")
	if status, out, _ := invoke(t, "--help"); status != 0 || out != overview {
		t.Errorf("--help gave status %d and %s", status, out)
	}
	for _, cmd := range commands() {
		if !strings.Contains(overview, cmd.summary) {
			t.Errorf("the overview lacks %s", cmd.name)
		}
		status, help, _ := invoke(t, "help", cmd.name)
		if _, same, _ := invoke(t, cmd.name, "--help"); status != 0 || help != same || len(commandLines(t, cmd.examples)) == 0 {
			t.Errorf("%s: status %d, and the help has no example or differs from --help:\n%s", cmd.name, status, help)
		}
		flags := cmd.flags()
		listed := strings.ReplaceAll(help, "\\\n", "") // An example may go on to a line that begins with a flag.
		for topic := range flags {
			for _, flag := range flags.within(topic) {
				if strings.Count(listed, "\n      --"+flag.Name+" ") != 1 {
					t.Errorf("%s: the help does not list --%s once", cmd.name, flag.Name)
				}
			}
		}
	}
}

func TestHelpGroupsFlagsByTopic(t *testing.T) {
	_, help, _ := invoke(t, "help", "fit")
	rest := help
	for _, next := range []string{
		"Examples:", "Outcome and payoffs:", "--outcome COLUMN=VALUE", "--tp payoff", "--fp payoff", "Policy:", "--budget",
		"Predictors:", "--exclude", "How the rows were collected:", "--weights", "Reading the file:", "--separator", "Outputs:", "--json  ",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, next); !found {
			t.Fatalf("%q is not in its place:\n%s", next, help)
		}
	}
}
