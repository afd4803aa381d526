package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/disk"
)

// A destination is a file that a flag asks for. With no path, nothing is written.
type destination struct {
	what, path string
	kind       disk.Kind
}

func (o outputs) ruleFile() destination   { return destination{"rule", o.save, disk.Stored("pbnb-rule")} }
func (o outputs) reportFile() destination { return destination{"report", o.report, disk.Report} }

// check refuses, before the work is done, whatever would lose a file or keep an
// output from being written.
func (o outputs) check(c console, inputs ...string) error {
	taken := slices.DeleteFunc(slices.Clone(inputs), func(path string) bool { return path == "-" })
	for _, d := range []destination{o.ruleFile(), o.reportFile()} {
		if d.path == "" {
			continue
		}
		for _, other := range taken {
			if sameFile(d.path, other) {
				return usageError(fmt.Sprintf("writing %s would overwrite %s; choose another name", d.path, other))
			}
		}
		if c.printsTo(d.path) {
			return usageError(fmt.Sprintf("writing %s would overwrite what this command prints there; choose another name", d.path))
		}
		if err := d.check(); err != nil {
			return err
		}
		taken = append(taken, d.path)
	}
	if !slices.Contains([]string{".html", ".htm", ".", ""}, strings.ToLower(filepath.Ext(o.report))) {
		return fmt.Errorf("cannot write %s: a report is an HTML page, so give it a name that ends in .html", o.report)
	}
	return nil
}

func (d destination) check() error {
	if err := d.kind.Check(d.path); err != nil {
		return err
	}
	if info, err := os.Stat(d.path); err == nil && !info.Mode().IsRegular() {
		return nil // A pipe needs no folder.
	}
	target, err := disk.Resolve(d.path)
	if err != nil {
		return fmt.Errorf("cannot write %s: there is no folder for it: %w", d.path, err)
	}
	// Only trying tells whether a folder can be written to.
	probe, err := os.CreateTemp(filepath.Dir(target), ".pbnb")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", d.path, cause.Err)
	}
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// write saves the file, and says so. Saving checks the kind again, since a file may have
// come during the work.
func (d destination) write(c console, save func(path string) error) error {
	if d.path == "" {
		return nil
	}
	c.stage("writing the " + d.what)
	if err := save(d.path); err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Wrote the %s to %s.\n", d.what, d.path)
	return nil
}

// sameFile reports whether two names lead to one file, which need not be there yet.
func sameFile(a, b string) bool {
	if sameExisting(a, b) {
		return true
	}
	a, errA := disk.Resolve(a)
	b, errB := disk.Resolve(b)
	return errA == nil && errB == nil && filepath.Base(a) == filepath.Base(b) && sameExisting(filepath.Dir(a), filepath.Dir(b))
}

func sameExisting(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// printsTo reports whether the shell has sent either of our outputs to the file at path.
func (c console) printsTo(path string) bool {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return false
	}
	return slices.ContainsFunc([]io.Writer{c.out, c.err}, func(w io.Writer) bool {
		return os.SameFile(infoOf(underlying(w)), target)
	})
}
