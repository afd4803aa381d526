package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestInputFlagsSettleAFile(t *testing.T) {
	const file = "when;zip;sum;\xe3\xee\xf0\xee\xe4\n01/02/2024;007;1.250;x\n02/02/2024;7;999;refused\n03/02/2024;8;5;y\nTotal;;1;\n"
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	const settled = "--separator ; --decimal comma --header 1 --day-first --verbatim zip " +
		"--missing refused --missing-code sum=999 --filter zip!=8"
	for args, want := range map[string]string{
		settled:                  "when,zip,sum,город\n2024-02-01,007,1250,x\n2024-02-02,7,,\n",
		"":                       "--decimal",
		"--decimal . --all-rows": "Total,,1,",
		"--derive sum==1":        "want a name and a formula",
		"--decimal , --derive a=2*sum --derive a=a+1 --filter a>2000": ",x,2501\n",
		"--decimal . --only zip,sum":                                  "zip,sum\n7,1.25\n",
		"--decimal ;":                                                 "want '.' or ','",
		"--separator two":                                             "want one character",
		"--header first":                                              "want a line number",
		"--missing-code 999":                                          "want a column and a code",
		"--decimal . --filter summ>1":                                 `did you mean "sum"`,
	} {
		var in inputFlags
		sets, flags := flagSets{}, pflag.NewFlagSet("fit", pflag.ContinueOnError)
		in.define(sets)
		in.defineChanges(sets)
		defineFilter(flags, &in.filter)
		for _, set := range sets {
			flags.AddFlagSet(set)
		}
		var got strings.Builder
		if err := flags.Parse(strings.Fields("--encoding windows-1251 " + args)); err != nil {
			got.WriteString(err.Error())
		} else if data, err := in.read(console{}, path); err != nil {
			got.WriteString(err.Error())
		} else if err := data.WriteCSV(&got); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(got.String(), want) {
			t.Errorf("%s: got %q, want %q", args, got.String(), want)
		}
	}
}
