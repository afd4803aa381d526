// Arith finds arithmetic whose bits would depend on the processor, in the code
// that makes a fit. Package sampler/ieee says where such differences come from.
// From the repository's root:
//
//	go run ./.ci/arith
package main

import (
	"cmp"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
)

// excused lists the files that need not pass, each with its reason.
// docs/reproducibility.md tells users of those that can change a figure.
var excused = map[string]string{
	"pbnb/internal/kernel/screen.go": "it only proves that rows can be skipped, and the risk keeps its bits",
	"pbnb/bound/divergence.go":       "no learner calls KLNormalFull",
	"pbnb/estimate.go":               "Student's quantile only widens the interval of a clustered estimate",
	"pbnb/recursive/images/plane.go": "no learner computes the features of images",
	"pbnb/study/design.go":           "beta covariates are gonum's draws",
}

// A finding is a line of source, and what is wrong with it.
type finding struct {
	file   string
	line   int
	advice string
}

func main() {
	log.SetFlags(0)
	found, err := find("./sampler/...", "./pbnb/...")
	if err != nil {
		log.Fatal(err)
	}
	used, failed := map[string]bool{}, false
	for _, f := range found {
		if _, ok := excused[f.file]; ok {
			used[f.file] = true
		} else {
			fmt.Printf("%s:%d: %s\n", f.file, f.line, f.advice)
			failed = true
		}
	}
	for file := range excused {
		if !used[file] {
			fmt.Printf("%s needs no excuse: take it off the list in .ci/arith\n", file)
			failed = true
		}
	}
	if failed {
		log.Fatal("fits could differ between processors")
	}
}

// find returns the findings in the packages, in order, with paths relative to
// the working directory.
func find(patterns ...string) ([]finding, error) {
	here, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	root := filepath.ToSlash(here) + "/"
	fused, err := fusedProducts(root, patterns)
	if err != nil {
		return nil, err
	}
	calls, err := looseCalls(patterns)
	if err != nil {
		return nil, err
	}
	found := append(fused, calls...)
	for i := range found {
		found[i].file = strings.TrimPrefix(filepath.ToSlash(found[i].file), root)
	}
	slices.SortFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.advice, b.advice))
	})
	return slices.Compact(found), nil
}
