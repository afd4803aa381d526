package lab

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

const firstTutorial = "01-getting-started.ipynb"

// copyTutorials copies the notebooks and their data out of a source folder that
// may be read-only. A file that is already there holds the user's edits, and stays.
func copyTutorials(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		wanted := strings.HasPrefix(name, "data/") || filepath.Ext(name) == ".ipynb" && filepath.Dir(name) == "."
		if !wanted || entry.IsDir() {
			return nil
		}
		target := filepath.Join(to, name)
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		// Half a file would be kept for ever, so it gets its name last.
		return maybe.WriteFile(target, data, 0o644)
	})
}

// trustTutorials lets the saved charts run their scripts. Jupyter trusts a
// notebook by its content, so signing the originals covers unchanged copies,
// and nothing else that lies among them.
func (l *launcher) trustTutorials(ctx context.Context, jupyter string) {
	entries, err := os.ReadDir(filepath.Join(l.source, "notebooks"))
	var originals []string
	for _, entry := range entries {
		// Tutorials are numbered, unlike what a user may have saved in a checkout.
		if numbered, _ := filepath.Match("[0-9][0-9]-*.ipynb", entry.Name()); numbered {
			originals = append(originals, filepath.Join(l.source, "notebooks", entry.Name()))
		}
	}
	if len(originals) > 0 {
		// Installers such as pipx put only a link on PATH, far from its siblings.
		target, _ := filepath.EvalSymlinks(jupyter)
		const name = "jupyter-trust"
		trust := cmp.Or(lookPath(filepath.Join(filepath.Dir(target), name), filepath.Join(filepath.Dir(jupyter), name)), name)
		_, err = output(l.command(ctx, nil, trust, originals...))
	}
	l.warn(ctx, "the tutorials' charts will be static until their cells are run", err)
}
