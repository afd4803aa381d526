package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

func TestAColumnMadeFromTheOutcomeIsIndicativeUntilItIsKnown(t *testing.T) {
	data := lines("id,x,y\n", 1, 400, func(i int, x float64, y int) string { return fmt.Sprintf("L%d,%.6f,%d", i, x, y) })
	// g copies the outcome on too few rows for its values to give it away.
	const usual = " - --outcome y=1 --derive g=x>0.7?y:(x>0.3?1:0) --derive h=x>0.5"
	for _, line := range []string{
		"certify --unseen --decisions g",
		"certify --unseen --decisions h --against g",
		"certify --decisions g --fitted-on " + tempFile(t, lines("id,y\n", 2, 50, func(i int, _ float64, y int) string {
			return fmt.Sprintf("M%d,%d", i, y)
		})),
		"fit --predictors g,x",
	} {
		for flags, rigorous := range map[string]bool{"": false, " --known g": true} {
			gain := printed[struct{ Certificates []bound.Certificate }](t, data, strings.Fields(line+usual+flags)...).Certificates[0]
			if gain.Rigorous() != rigorous || !rigorous && !mentions(gain.Caveats, "is made from the outcome") {
				t.Errorf("%s%s: %s", line, flags, gain)
			}
		}
	}
	for flags, reads := range map[string]bool{"": false, " --known g": true} {
		fit := printed[fitJSON](t, data, strings.Fields("fit"+usual+flags)...)
		noted := mentions(fit.Notes, `Column "g" is made from the outcome`)
		if slices.Contains(fit.Reads, "g") != reads || noted == reads || !fit.Certificates[0].Rigorous() {
			t.Errorf("fit%s reads %q, with the notes %q: %s", flags, fit.Reads, fit.Notes, fit.Certificates[0])
		}
	}
}

func TestABlindRuleMayBePaidByTheSourceOfItsOutcome(t *testing.T) {
	data := lines("x,ret\n", 1, 400, func(i int, x float64, y int) string {
		return fmt.Sprintf("%.6f,%g", x, (float64(y)-0.5)*float64(1+i%4))
	})
	const line = "fit - --derive up=ret>0 --outcome up=1 --tp abs(ret) --fp=-abs(ret) --max-regret 2"
	for flags, rigorous := range map[string]bool{"": false, " --blind": true} {
		fit := printed[fitJSON](t, data, strings.Fields(line+flags)...)
		if fit.Certificates[0].Rigorous() != rigorous {
			t.Errorf("fit%s reads %q: %s", flags, fit.Reads, fit.Certificates[0])
		}
	}
}
