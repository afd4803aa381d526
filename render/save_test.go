//go:build unix

package render

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReplaceFileKeepsPermissionsAndLinks(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write := func(path, text string, want fs.FileMode) {
		t.Helper()
		if err := replaceFile(path, "pdf", []byte(text)); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(file); string(got) != text || info.Mode() != want {
			t.Errorf("the file holds %q with mode %v, want %q with %v", got, info.Mode(), text, want)
		}
	}
	write(file, "new", 0o640)
	if err := errors.Join(os.Chmod(file, 0o604), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	write(file, "replaced", 0o604)
	write(link, "through the link", 0o604)
}

func TestSaveReplacesOnlyItsOwnKindOfFile(t *testing.T) {
	table := Earnings(wedgeFit(t))
	const paper, page = "\\newcommand{\\R}{R}\n\\documentclass{article}\n\\begin{document}\n", "<!DOCTYPE html><title>Mine</title>"
	for name, c := range map[string]struct {
		save   func(path string) error
		theirs string
	}{
		"numbers.tex": {Numbers{"Gain": 1.5, "Loss": 2}.Save, paper},
		"table.tex":   {table.Save, paper},
		"table.html":  {table.Save, page},
		"report":      {Report("Text.").Save, page},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := errors.Join(c.save(path), c.save(path), os.WriteFile(path, []byte(c.theirs), 0o600)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		err := c.save(path)
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != c.theirs {
			t.Errorf("%s: the error is %v, and the file holds %.40q", name, err, kept)
		}
	}
}
