package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// rowsBetween returns a heading and some of 400 rows that are the same in every call.
func rowsBetween(heading string, from, to int, row func(i int, x float64, y int) string) string {
	rows := strings.SplitAfter(lines("", 1, 400, row), "\n")
	return heading + "\n" + strings.Join(rows[from:to], "")
}

// The model saw the first 200 of 400 cases, so a rigorous certificate may rest only on the others.
func TestAColumnsOldRowsAreAccountedFor(t *testing.T) {
	type key func(i int) string
	var (
		text       key = func(i int) string { return fmt.Sprintf("L%d", 7*i) }
		number     key = func(i int) string { return fmt.Sprint(1000 + 37*i) }
		rowNumber  key = func(i int) string { return fmt.Sprint(i) }
		backwards  key = func(i int) string { return fmt.Sprint(400 - i) }
		repeated   key = func(i int) string { return fmt.Sprintf("L%d", i%150) }
		measured   key = func(i int) string { return fmt.Sprint(float64(i) + 0.5) }
		remeasured key = func(i int) string { return fmt.Sprint(float64(i) + 0.25) }
	)
	const indicative = 0
	for name, c := range map[string]struct {
		column     string
		old, fresh key
		scale      float64 // Of x in the old file.
		from       int     // The first case in the new file.
		flags      string
		want       int // The rows of a rigorous certificate.
	}{
		"a text ID":                   {"loan", text, text, 2, 0, "", 200},
		"a numbered ID":               {"id", number, number, 2, 100, "", 200},
		"an ID and no old row":        {"id", number, number, 2, 200, "", 200},
		"no ID, and all found":        {"loan", repeated, repeated, 1, 0, "", 200},
		"no ID, and some found":       {"loan", repeated, repeated, 1, 100, "", indicative},
		"some found, the rest unseen": {"loan", repeated, repeated, 1, 100, " --unseen", 200},
		"no ID, and none found":       {"loan", repeated, repeated, 2, 0, "", indicative},
		"amounts that all differ":     {"amount", number, number, 2, 0, "", indicative},
		"measurements":                {"id", measured, remeasured, 2, 0, "", indicative},
		"an ID of another form":       {"id", number, text, 2, 0, "", indicative},
		"renumbered old rows":         {"id", rowNumber, number, 2, 0, "", indicative},
		"renumbered new rows":         {"id", number, backwards, 2, 0, "", indicative},
		"renumbered and filtered":     {"id", number, backwards, 2, 0, " --filter x>0.1", indicative},
	} {
		old := rowsBetween(c.column+",x,y", 0, 200, func(i int, x float64, y int) string {
			return fmt.Sprintf("%s,%g,%d", c.old(i), c.scale*x, y)
		})
		data := rowsBetween(c.column+",x,p,y", c.from, 400, func(i int, x float64, y int) string {
			return fmt.Sprintf("%s,%g,%.2f,%d", c.fresh(i), x, x, y)
		})
		args := strings.Fields("certify - --probabilities p --outcome y=1 --tp 1 --fp -1 --independent" + c.flags)
		gain := printed[certifyJSON](t, data, append(args, "--fitted-on", tempFile(t, old))...).Certificates[0]
		if c.want == indicative && !mentions(gain.Caveats, "written differently would go unnoticed") {
			t.Errorf("%s: want a caveat of unnoticed rows in: %s", name, gain)
		}
		if c.want != indicative && (gain.Rows != c.want || !gain.Rigorous()) {
			t.Errorf("%s: want %d rows and no caveat in: %s", name, c.want, gain)
		}
	}
}

func TestAnIDTellsApartRowsOfFewKinds(t *testing.T) {
	row := func(split string) func(int, float64, int) string {
		return func(i int, x float64, y int) string { return fmt.Sprintf("L%d,%s,%.1f,%.1f,%d", i, split, x, x, y) }
	}
	old, data := rowsBetween("id,split,x,p,y", 0, 200, row("train")), rowsBetween("id,split,x,p,y", 100, 400, row("score"))
	args := append(strings.Fields("certify - --probabilities p --outcome y=1"), "--fitted-on", tempFile(t, old))
	if gain := printed[certifyJSON](t, data, args...).Certificates[0]; gain.Rows != 200 || !gain.Rigorous() {
		t.Errorf("want 200 rows and no caveat in: %s", gain)
	}
}

func TestARulesOldRowsAreFoundAfterAnotherProgramWroteThem(t *testing.T) {
	old := tempFile(t, rowsBetween("x,home,y", 0, 200, func(i int, x float64, y int) string {
		return fmt.Sprintf("%g,%s,%d", x, []string{"own", "rent"}[i%2], y)
	}))
	for _, predictors := range []string{"--predictors x,home", "--derive z=1/(x+0.01) --predictors z,home"} {
		rule := filepath.Join(t.TempDir(), "old.rule")
		printed[fitJSON](t, "", append(strings.Fields("fit --outcome y=1 "+predictors), old, "--save", rule)...)
		for name, write := range map[string]func(x float64, home string) string{
			"R":        func(x float64, home string) string { return fmt.Sprintf("%.15g,%s", x, home) },
			"float32":  func(x float64, home string) string { return fmt.Sprintf("%g,%s", float32(x), home) },
			"capitals": func(x float64, home string) string { return fmt.Sprintf("%g,%s", x, strings.ToUpper(home)) },
		} {
			data := rowsBetween("x,home,y", 100, 400, func(i int, x float64, y int) string {
				return fmt.Sprintf("%s,%d", write(x, []string{"own", "rent"}[i%2]), y)
			})
			gain := printed[certifyJSON](t, data, "certify", rule, "-", "--fitted-on", old).Certificates[0]
			if gain.Rows != 200 || !gain.Rigorous() {
				t.Errorf("%s, %s: want 200 rows and no caveat in: %s", predictors, name, gain)
			}
		}
	}
}

func TestAColumnMayGiveTheOutcomeAwayOnlyOnItsOldRows(t *testing.T) {
	old := tempFile(t, rowsBetween("id,y", 0, 360, func(i int, _ float64, y int) string { return fmt.Sprintf("L%d,%d", i, y) }))
	for copied, rigorous := range map[int]bool{360: true, 400: false} {
		data := rowsBetween("id,d,y", 0, 400, func(i int, _ float64, y int) string {
			if i < copied {
				return fmt.Sprintf("L%d,%d,%d", i, y, y)
			}
			return fmt.Sprintf("L%d,%d,%d", i, i%2, y)
		})
		gain := printed[certifyJSON](t, data, "certify", "-", "--decisions", "d", "--outcome", "y=1", "--fitted-on", old).Certificates[0]
		if gain.Rows != 40 || gain.Rigorous() != rigorous {
			t.Errorf("with %d outcomes copied: %s", copied, gain)
		}
	}
}
