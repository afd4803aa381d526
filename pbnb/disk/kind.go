package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
)

// A Kind is a sort of file that we write. It is known by how its files begin, so
// that one which was cut short or damaged further on can be saved again.
type Kind struct {
	name  string
	start *regexp.Regexp
}

// startLength is how much of a file is read to tell its kind.
const startLength = 64 << 10

// Report is the kind of our HTML pages, whose first style sheet has rules for the
// class pbnb. Any other page is someone's own work.
var Report = Kind{"pbnb report", regexp.MustCompile(`(?s)^<!DOCTYPE html>.*</title><style>[^<]*\.pbnb\b`)}

// LaTeX is the kind of the files that we write for a paper to input: a table, which opens
// with a comment, or nothing but a command for each number.
var LaTeX = Kind{
	"table or list of numbers from pbnb",
	regexp.MustCompile(`^(% Needs \\usepackage\{booktabs\}\.|(\\newcommand\{\\[A-Za-z]+\}\{.*\n)+.*$)`),
}

// Stored returns the kind of the JSON files that open by naming their format,
// such as "pbnb-rule". An editor may have indented them.
func Stored(format string) Kind {
	start := `^\x{FEFF}?\s*\{\s*"format"\s*:\s*"` + regexp.QuoteMeta(format) + `"`
	return Kind{format + " file", regexp.MustCompile(start)}
}

// Check returns an error unless a file of this kind can be written to path with
// no loss: nothing is there, or an empty file, or one of the same kind.
func (k Kind) Check(path string) error { return cannotWrite(path, k.check(path)) }

func (k Kind) check(path string) error {
	switch old, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case isStream(old):
		return nil
	case !old.Mode().IsRegular():
		return errNoFile
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	start, err := io.ReadAll(io.LimitReader(file, startLength))
	if err != nil {
		return err
	}
	if len(start) > 0 && !k.start.Match(start) {
		return fmt.Errorf("that would overwrite a file that is not a %s: choose another name, or delete the file first", k.name)
	}
	return nil
}
