// Package render turns results into figures, tables and reports.
//
// Every number that it shows can also be had from the result that it was given, but
// for a boundary's shading, which it smooths from the rule's decisions. There are three kinds of thing to show.
//
//   - A [Figure], such as [Weights], [Boundary] or [Bounds], saves as SVG, PDF
//     or PNG. On a page it is an image, which turns into an interactive chart
//     where scripts run.
//   - A [Table], such as [Certificates], saves as LaTeX, Markdown or CSV.
//   - A [Card] is what [Describe] makes of a fit, a builder or a data table.
//
// A constructor is named for its subject. Where a subject has both, the figure
// takes the plain name, as with [Comparison] and [ComparisonTable].
//
// [Report] gathers any of them into one HTML file that needs no network, and
// package nb shows them in a notebook.
//
// So that calls can be nested, a constructor returns one value, which carries
// its error: Err and Save return it, and a notebook or a report shows it.
package render
