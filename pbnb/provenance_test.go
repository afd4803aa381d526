package pbnb

import (
	"path/filepath"
	"testing"

	"github.com/pbnb/pbnb/pbnb/datasets"
)

func TestProvenanceNamesTheArithmeticThatMadeTheRule(t *testing.T) {
	fit := orFail(ML(Utility().Outcome("Status", "good", "bad").ZeroOne()).Fit(t.Context(), datasets.Loans()))(t)
	path := filepath.Join(t.TempDir(), "loans.rule")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{path: "ieee-1", "testdata/format1/cloud.rule": ""} {
		if got := orFail(Load(path))(t).Provenance().Arithmetic; got != want {
			t.Errorf("%s: the arithmetic is %q, want %q", filepath.Base(path), got, want)
		}
	}
}
