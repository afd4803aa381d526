package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestFindsExactlyTheMarkedLines(t *testing.T) {
	source, err := os.ReadFile("testdata/sample/sample.go")
	if err != nil {
		t.Fatal(err)
	}
	var got, want []int
	for i, line := range strings.Split(string(source), "\n") {
		if strings.Contains(line, " // ") {
			want = append(want, i+1)
		}
	}
	found, err := find("./testdata/sample")
	for _, f := range found {
		got = append(got, f.line)
	}
	if err != nil || len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("found %v, error %v, want lines %v", found, err, want)
	}
}
