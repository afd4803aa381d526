package lab

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// A Project is an author's own module, which requires a version of pbnb.
type Project struct {
	Dir       string
	Notebooks []string // Relative to Dir, in the order in which they are run.
}

var requireLine = regexp.MustCompile(`(?m)^\s*(require\s+)?"?` + regexp.QuoteMeta(Module) + `"?\s+v\d`)

// EnclosingProject returns the project that holds dir. If there is none, Dir is "".
func EnclosingProject(dir string) Project {
	dir = enclosing(dir, requireLine)
	if dir == "" {
		return Project{}
	}
	return Project{dir, matching(dir, "[^.]*.ipynb", "notebooks/[^.]*.ipynb")} // As docker/jupyter_config.py has it.
}

// Source downloads the project's modules, and returns the folder of its pbnb.
func (p Project) Source(ctx context.Context) (string, error) {
	out, err := Go(ctx, p.Dir, "mod", "download")
	if err == nil {
		out, err = Go(ctx, p.Dir, "list", "-m", "-f={{.Dir}}", Module)
	}
	if err != nil {
		return "", fmt.Errorf("could not get the modules that go.mod in %s names: %w", p.Dir, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// useProject has cells import the versions in the project's go.mod.
func (l *launcher) useProject(ctx context.Context, p Project) (err error) {
	l.project = p.Dir
	l.source, err = p.Source(ctx)
	return err
}
