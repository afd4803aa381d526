package paper

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
	"github.com/pbnb/pbnb/pbnb/disk"
)

// A part of an update is what one system call can replace: a folder of results,
// or a file that lies in none.
type part struct {
	path    string // Absolute, and free of links.
	changes files  // A lone file has one, under the name ".".
}

// exchange is replaced by tests, to stand for a file system that has none.
var exchange = exchangeFolders

// divide sorts changes into parts by where they land, since a folder or a file
// may be a link. A part may have no change, but a draft that a kill left behind.
func divide(p lab.Project, changes []change) (parts []part, err error) {
	// place returns the part that holds a name, and the name within it.
	place := func(name string) (part, string, error) {
		target, err := landing(filepath.Join(p.Dir, name))
		if err != nil {
			return part{}, "", err
		}
		for _, part := range parts {
			if within, err := filepath.Rel(part.path, target); err == nil && filepath.IsLocal(within) {
				return part, within, nil
			}
		}
		parts = append(parts, part{target, files{}})
		return parts[len(parts)-1], ".", nil
	}
	for _, name := range slices.Concat(resultFolders(p), p.Notebooks) {
		if _, _, err := place(name); err != nil {
			return nil, err
		}
	}
	for _, c := range changes {
		part, within, err := place(c.Name)
		if err != nil {
			return nil, err
		}
		part.changes[within] = c.New
	}
	return parts, nil
}

// landing is [disk.Resolve] for a file whose folders may be new too.
func landing(file string) (string, error) {
	target, err := disk.Resolve(file)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(file) == file {
		return target, err
	}
	folder, err := landing(filepath.Dir(file))
	return filepath.Join(folder, filepath.Base(file)), err
}

// draftPath is hidden, and beside the original so that both are on one file system.
func (p part) draftPath() string {
	return filepath.Join(filepath.Dir(p.path), "."+filepath.Base(p.path)+".pbnb-draft")
}

// draft makes the part as it is to be. It starts from a twin of the original, which
// keeps the permissions, and the files that the update does not name.
func (p part) draft() error {
	if len(p.changes) == 0 {
		return nil
	}
	if _, err := os.Lstat(p.path); !errors.Is(err, fs.ErrNotExist) {
		if err := twin(p.draftPath(), p.path); err != nil {
			return err
		}
	}
	return p.changes.writeIn(p.draftPath())
}

// swap puts the draft in the original's place.
func (p part) swap() error {
	if len(p.changes) == 0 {
		return nil
	}
	// A rename serves all but a folder that is there already.
	if os.Rename(p.draftPath(), p.path) == nil || exchange(p.draftPath(), p.path) == nil {
		return nil
	}
	// Network file systems have no exchange, and a mounted folder cannot be moved.
	// There, only the record keeps the set together.
	return p.changes.writeIn(p.path)
}

func removeDrafts(parts []part) error {
	var errs []error
	for _, p := range parts {
		errs = append(errs, os.RemoveAll(p.draftPath()))
	}
	return errors.Join(errs...)
}

// writeIn writes each file whole, and makes its folder.
func (f files) writeIn(dir string) error {
	for _, name := range f.names() {
		beforeStep()
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := disk.Write(file, f[name]); err != nil {
			return err
		}
	}
	return nil
}

// twin copies a file or a folder, by hard links where it can.
func twin(to, from string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		link, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(link, to)
	case !info.IsDir():
		if err := os.Link(from, to); err == nil || !info.Mode().IsRegular() {
			return err
		}
		return copyFile(to, from)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	_ = os.Chmod(to, info.Mode()|0o700) // Some file systems keep no permissions.
	for _, entry := range entries {
		if err := twin(filepath.Join(to, entry.Name()), filepath.Join(from, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
