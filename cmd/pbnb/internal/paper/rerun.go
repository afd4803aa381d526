package paper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
)

// results is the folder in which notebooks save what the paper uses.
const results = "results"

// Rerun runs the notebooks of the project around the current folder, and
// compares their results with the saved ones. With update, it saves them instead.
func Rerun(ctx context.Context, o lab.Options, update bool) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	p := lab.EnclosingProject(here)
	switch {
	case p.Dir == "":
		return errors.New(`no go.mod here or above requires pbnb: run this in a folder that "pbnb init" made`)
	case len(p.Notebooks) == 0:
		return fmt.Errorf("there is no notebook in %s, nor in a folder notebooks there", p.Dir)
	}
	return rerun(p, update, o.Out, func(dir string) error { return lab.Execute(ctx, o, p, dir) })
}

// rerun calls execute on a copy of the project that has no results. So a failure
// spoils nothing, and a result that is no longer made cannot pass for current.
func rerun(p lab.Project, update bool, out io.Writer, execute func(dir string) error) (err error) {
	saved, err := read(filepath.Join(p.Dir, results))
	if err != nil {
		return err
	}
	if len(saved) == 0 && !update {
		return fmt.Errorf("%s holds nothing to compare with: save the results first, with --update", filepath.Join(p.Dir, results))
	}
	before, err := notebooksIn(p.Dir, p)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "pbnb-rerun-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := copyProject(scratch, p, before); err != nil {
		return fmt.Errorf("copying the repository: %w", err)
	}
	if err := execute(scratch); err != nil {
		return err
	}
	made, err := read(filepath.Join(scratch, results))
	if err != nil {
		return err
	}
	report, faults := compare(saved, made)
	fmt.Fprint(out, report)
	switch {
	case update:
		return save(p, scratch, before, made, out)
	case faults > 0:
		return fmt.Errorf("the notebooks no longer give %d of the files in %s: if you meant that, save the new ones with --update, and delete any that are stale", faults, results)
	}
	_, err = fmt.Fprintln(out, "No saved number has changed.")
	return err
}

// save puts the executed notebooks and their results in the project. It deletes
// nothing, and refuses if a notebook is no longer as it was before the run.
func save(p lab.Project, scratch string, before, made files, out io.Writer) error {
	now, nowErr := notebooksIn(p.Dir, p)
	all, err := notebooksIn(scratch, p)
	if err := errors.Join(nowErr, err); err != nil {
		return err
	}
	for _, name := range p.Notebooks {
		if !bytes.Equal(now[name], before[name]) {
			return fmt.Errorf("%s was edited during the run, so nothing was saved: run this again", name)
		}
	}
	for name, content := range made {
		all[results+"/"+name] = content
	}
	for _, name := range all.names() {
		file := filepath.Join(p.Dir, name)
		if target, err := filepath.EvalSymlinks(file); err == nil {
			file = target
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := maybe.WriteFile(file, all[name], 0o666); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(out, "Saved the results, and the notebooks with their outputs.")
	return err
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
