// Package job holds the options that every long computation takes: where to
// report progress and where to keep results. They never change a result.
package job

// Options says how a computation runs. The zero value is silent and keeps
// nothing on disk.
type Options struct {
	// Progress, if set, is called as the work advances, from one goroutine at
	// a time. It should return quickly.
	Progress func(Progress)
	// CacheDir, if set, names a folder in which finished results are kept, so
	// that the same work on the same data is done once.
	CacheDir string
}

// Progress reports how far a computation has come.
type Progress struct {
	Stage    string  // What is being done, in a few words.
	Fraction float64 // Share of the whole work that is done, from 0 to 1.
}

// Merge combines options. Where several set a field, the last one wins.
func Merge(options ...Options) Options {
	var merged Options
	for _, o := range options {
		if o.Progress != nil {
			merged.Progress = o.Progress
		}
		if o.CacheDir != "" {
			merged.CacheDir = o.CacheDir
		}
	}
	return merged
}

// Report calls Progress, if it is set.
func (o Options) Report(stage string, fraction float64) {
	if o.Progress != nil {
		o.Progress(Progress{Stage: stage, Fraction: min(max(fraction, 0), 1)})
	}
}

// Part returns the options for one part of the work, whose progress from 0 to
// 1 is reported as running between the fractions from and to of the whole.
// Parts are not cached, since the whole is.
func (o Options) Part(from, to float64) Options {
	if o.Progress == nil {
		return Options{}
	}
	return Options{Progress: func(p Progress) {
		o.Report(p.Stage, from+float64((to-from)*p.Fraction))
	}}
}
