package paper

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
)

// files maps names, relative to some folder and with slashes, to contents.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// copyProject copies all but hidden folders and the results. A link is
// copied as a link to the same place, unless it is a notebook, which gets rewritten.
func copyProject(to string, p lab.Project, notebooks files) error {
	for name, text := range notebooks {
		if _, err := lab.WriteNew(filepath.Join(to, name), text); err != nil {
			return err
		}
	}
	folders := resultFolders(p)
	if err := makeEmpty(to, p.Dir, folders); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		original, target := filepath.Join(p.Dir, name), filepath.Join(to, name)
		_, absent := os.Lstat(target)
		switch {
		case entry.IsDir() && (hidden(name) || slices.Contains(folders, name)):
			return fs.SkipDir
		case entry.IsDir() && entry.Name() == filepath.Base(to): // TMPDIR may lie in the project.
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case absent == nil:
			return nil
		case entry.Type() == fs.ModeSymlink:
			link, err := os.Readlink(original)
			if err != nil {
				return err
			}
			if !filepath.IsAbs(link) && !filepath.IsLocal(filepath.Join(filepath.Dir(name), link)) {
				link = filepath.Join(filepath.Dir(original), link)
			}
			return os.Symlink(link, target)
		case entry.Type().IsRegular():
			return copyFile(target, original)
		}
		return nil
	})
}

// makeEmpty makes the folders in a copy of dir. Those that are one folder in dir,
// through a link, are one in the copy too.
func makeEmpty(to, dir string, folders []string) error {
	made := map[string]string{}
	for _, folder := range folders {
		original, err := landing(filepath.Join(dir, folder))
		if err != nil {
			return err
		}
		target := filepath.Join(to, folder)
		if first, ok := made[original]; ok {
			err = os.Symlink(first, target)
		} else {
			made[original] = target
			err = os.Mkdir(target, 0o777)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to, from string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = original.Close() }() // It was only read.
	info, err := original.Stat()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, original)
	return errors.Join(err, file.Close())
}

func hidden(name string) bool { return name != "." && strings.HasPrefix(filepath.Base(name), ".") }

// read returns the files under dir that are not hidden, or none if there is no dir.
func read(dir string) (files, error) {
	all := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return fmt.Errorf("reading %s: %w", dir, err)
		case entry.IsDir() && hidden(name):
			return fs.SkipDir
		case !entry.IsDir() && !hidden(name):
			all[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	})
	return all, err
}
