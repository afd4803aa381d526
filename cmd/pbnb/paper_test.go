package main

import (
	"os"
	"strings"
	"testing"
)

func TestInitAndRerunRefuseBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("go.mod", []byte("module other\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"init":                       "missing FOLDER",
		"init,":                      "FOLDER is empty",
		"init,new,--github,a/b) [x":  "want OWNER/REPOSITORY",
		"init,new,--github,only-one": "want OWNER/REPOSITORY",
		"init,go.mod":                "is a file",
		"init,.":                     "go get -tool",
		"rerun":                      "pbnb init",
	} {
		if status, _, log := invoke(t, strings.Split(args, ",")...); status == 0 || !strings.Contains(log, want) {
			t.Errorf("%s: status %d, %q; want %q", args, status, log, want)
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 1 {
		t.Errorf("the refusals left %v", left)
	}
}

func TestInitSaysThatItNeedsGo(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	status, _, log := invoke(t, "init", "new")
	if left, _ := os.ReadDir("."); status != 1 || !strings.HasPrefix(log, "pbnb init: go is not on PATH") || len(left) != 0 {
		t.Errorf("status %d and %q, and it left %v", status, log, left)
	}
}
