package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table/internal/columnar"
)

// readFolder reads the Parquet files in and below a folder as one table.
func readFolder(path string, options []Option) (*Table, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	folder := os.DirFS(path)
	names, err := listParts(folder)
	if err != nil {
		return nil, err
	}
	parts := make([]columnar.Part, len(names))
	var size int64
	for i, name := range names {
		info, err := fs.Stat(folder, name)
		if err != nil {
			return nil, fmt.Errorf("the part %q: %v", name, errors.Unwrap(err))
		}
		size += info.Size()
		if err := cells.CheckSize(size, size); err != nil {
			return nil, err
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, fmt.Errorf("the part %q: %v", name, errors.Unwrap(err))
		}
		parts[i] = columnar.Part{Path: name, Data: string(data)}
		if formatOf(parts[i].Data) != parquetFormat {
			return nil, fmt.Errorf("it is a directory, and %q in it is not Parquet: name one file, or a folder with only the parts of a Parquet table", name)
		}
	}
	r := newReader(s, nil)
	r.note("Folder of %s.", setting.Counted(len(parts), "Parquet file"))
	columns, err := r.readParquet(parts)
	if err != nil {
		return nil, err
	}
	return r.table(columns)
}

// listParts returns the paths of a folder's files in the order of their rows. By Hadoop's
// custom, a name that starts with _ or a dot is no part.
func listParts(folder fs.FS) ([]string, error) {
	var names []string
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
		switch {
		case name == "_delta_log" || name == ".hoodie":
			return errors.New("it is a Delta Lake or Hudi table, whose parts may hold deleted rows: export it to plain Parquet")
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			names = append(names, path)
		}
		return nil
	})
	if err == nil && names == nil {
		err = errors.New("it is a directory with no Parquet files: name a file")
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(padNumbers(a), padNumbers(b)) })
	return names, err
}

var digitRun = regexp.MustCompile(`\d+`)

// padNumbers makes part.2 sort before part.10.
func padNumbers(name string) string {
	return digitRun.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
}
