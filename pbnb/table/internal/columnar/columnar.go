// Package columnar is where package parquet hands its columns to package table,
// which must not import it.
package columnar

// A Part is a Parquet file with some or all rows of a table.
type Part struct {
	Path string // Within its folder, with slashes. It is empty for a lone file.
	Data string
}

// A Column holds either numbers or texts.
type Column struct {
	Name, Note string // The name is empty for an index of dates that has none.
	Err        error  // Why it could not be read.

	Numbers []float64 // NaN is missing.
	PerDay  float64   // Of durations, which are given in days: the file's units in one.

	Texts []string // The distinct texts. "" is missing.
	Codes []int32  // For each row, its place in Texts. Nil for numbers.

	Periods bool // Whether the texts are the dates of periods, which Numbers count.
	Untyped bool // Whether the texts come from the names of folders.
}

// ReadParquet returns the columns that choose picks from their names. It is nil unless
// package parquet is linked.
var ReadParquet func(parts []Part, choose func(names []string) ([]bool, error)) ([]Column, error)
