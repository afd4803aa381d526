// Package columnar is where package parquet hands its columns to package table,
// which must not import it.
package columnar

// A Column holds either numbers or texts.
type Column struct {
	Name, Note string

	Numbers []float64 // NaN is missing.

	Texts []string // The distinct texts. "" is missing.
	Codes []int32  // For each row, its place in Texts. Nil for numbers.
}

// ReadParquet returns the columns of a Parquet file. It is nil unless package
// parquet is linked.
var ReadParquet func(data string) ([]Column, error)
