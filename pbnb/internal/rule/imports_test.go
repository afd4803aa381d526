package rule

import (
	"go/build"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// imported returns the packages of this module that one imports, directly or not. All are
// named by their folders.
func imported(t *testing.T, folder string) []string {
	t.Helper()
	const module = "github.com/pbnb/pbnb/"
	found := []string{folder}
	for k := 0; k < len(found); k++ {
		p, err := build.ImportDir(filepath.Join("..", "..", "..", found[k]), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Imports {
			if next, ours := strings.CutPrefix(name, module); ours && !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found[1:]
}

func TestDecidingAndTheContractImportNoLearner(t *testing.T) {
	for folder, barred := range map[string][]string{
		"pbnb/internal/rule": {"problem", "gibbs", "trainers", "optimise", "certify", "suspect", "explain"},
		"pbnb/learn":         {"ensemble", "occam", "recursive", "section", "sampler"},
	} {
		all := imported(t, folder)
		if !slices.Contains(all, "pbnb/internal/cells") {
			t.Errorf("the search misses what %s imports through package table: it finds %v", folder, all)
		}
		for _, name := range all {
			if slices.Contains(barred, path.Base(name)) {
				t.Errorf("%s imports %s", folder, name)
			}
		}
	}
}
