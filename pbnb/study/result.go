package study

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
)

// Score is how one method did with one design and sample size.
type Score struct {
	N          int     `json:"n"`
	Design     string  `json:"design"`
	Preference int     `json:"preference,omitempty"` // The paper's number, or 0 for another design.
	Method     string  `json:"method"`
	Reps       int     `json:"reps"`
	RGEU       float64 `json:"rgeu"` // The mean over replications, in percent.
	// SE is the standard error of RGEU. It is nil for a single replication.
	SE *float64 `json:"se"`
	// Version is that of the pbnb that fitted, or for a checkout a digest of its
	// source. It is empty if the score was read from JSON that names none.
	Version string `json:"version,omitempty"`
}

// Result lists a study's scores by sample size, then design, then method.
type Result []Score

func (b Builder) summarise(record *journal) Result {
	result := Result{}
	for cell := range b.cells() {
		d, n := b.cell(cell)
		for k, m := range b.methods {
			// Always adding in this order makes the sums independent of the
			// order in which replications ended.
			var values []float64
			for r := range b.replications {
				if s := record.scores[task{cell, r}]; s != nil {
					values = append(values, s[k])
				}
			}
			if len(values) == 0 {
				continue
			}
			mean, sd := arith.Mean(values, nil), arith.StdDev(values)
			score := Score{
				N:          n,
				Design:     d.name,
				Preference: d.preference,
				Method:     m.name,
				Reps:       len(values),
				RGEU:       mean,
				Version:    record.header.version(),
			}
			if len(values) > 1 {
				score.SE = new(sd / math.Sqrt(float64(len(values))))
			}
			result = append(result, score)
		}
	}
	return result
}

// Note returns a sentence that names the other versions of pbnb that made any
// of the scores, or "" if there are none.
func (r Result) Note() string {
	var others []string
	for _, s := range r {
		if s.Version != "" && s.Version != thisVersion() && !slices.Contains(others, s.Version) {
			others = append(others, s.Version)
		}
	}
	if others == nil {
		return ""
	}
	return "Includes scores made by another version of pbnb: " + strings.Join(others, ", ") + "."
}

// String lays the scores out as a plain table, beside the paper's, with any Note.
func (r Result) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, "n\tdesign\tmethod\treps\tRGEU\ts.e.\tpaper\t")
	for _, s := range r {
		se, paper := "-", "-"
		if s.SE != nil {
			se = fmt.Sprintf("%.2f", *s.SE)
		}
		if v, ok := s.Published(); ok {
			paper = fmt.Sprintf("%.2f", v)
		}
		fmt.Fprintf(w, "%d\t%s\t%s\t%d\t%.2f\t%s\t%s\t\n", s.N, s.Design, s.Method, s.Reps, s.RGEU, se, paper)
	}
	_ = w.Flush() // A strings.Builder never fails.
	if note := r.Note(); note != "" {
		fmt.Fprintln(&text, note)
	}
	return text.String()
}

// Read loads and joins results that were saved as JSON, such as the output of
// "pbnb study --json".
func Read(paths ...string) (Result, error) {
	var all Result
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var part Result
		if err := json.Unmarshal(content, &part); err != nil {
			return nil, fmt.Errorf("%s is not a study's result: %w", path, err)
		}
		for i, s := range part {
			if s.N < 1 || s.Reps < 1 || s.Method == "" || s.Design == "" || s.SE != nil && *s.SE < 0 {
				return nil, fmt.Errorf("%s: score %d needs a positive n and reps, a design, a method, "+
					"and an se that is not negative", path, i+1)
			}
			if slices.ContainsFunc(all, func(e Score) bool {
				return e.N == s.N && e.Design == s.Design && e.Method == s.Method
			}) {
				return nil, fmt.Errorf("%s repeats method %q for %s at n = %d: read only one of the two",
					path, s.Method, s.Design, s.N)
			}
			all = append(all, s)
		}
	}
	return all, nil
}
