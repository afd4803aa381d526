package paper

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
)

// results is the folder in which notebooks save what the paper uses.
const results = "results"

// resultFolders returns the project's own folder of results, and the one beside
// each notebook, since a notebook runs in the folder where it lies.
func resultFolders(p lab.Project) []string {
	folders := []string{results}
	for _, notebook := range p.Notebooks {
		if folder := path.Join(path.Dir(notebook), results); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// resultsIn returns the results in dir, which is the project's folder or a copy.
func resultsIn(dir string, p lab.Project) (files, error) {
	all := files{}
	for _, folder := range resultFolders(p) {
		found, err := read(filepath.Join(dir, folder))
		if err != nil {
			return nil, err
		}
		for name, content := range found {
			all[path.Join(folder, name)] = content
		}
	}
	return all, nil
}

func notebooksIn(dir string, p lab.Project) (notebooks files, err error) {
	notebooks = files{}
	for _, name := range p.Notebooks {
		if notebooks[name], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return notebooks, nil
}

// others returns when each file in dir was last written, but for results,
// notebooks and what is hidden.
func others(dir string, p lab.Project) (map[string]time.Time, error) {
	written, folders := map[string]time.Time{}, resultFolders(p)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (hidden(name) || slices.Contains(folders, name)):
			return fs.SkipDir
		case !entry.Type().IsRegular() || hidden(name) || slices.Contains(p.Notebooks, name):
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			written[name] = info.ModTime()
		}
		return err
	})
	return written, err
}

// strays reports each file that a run wrote outside the results, given what
// [others] returned before it and after.
func strays(before, after map[string]time.Time) (report string) {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if !after[name].Equal(before[name]) {
			report += fmt.Sprintf("ignored %s: only what a notebook saves in %s/ is compared and kept\n", name, results)
		}
	}
	return report
}
