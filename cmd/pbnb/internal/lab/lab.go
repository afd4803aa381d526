// Package lab takes a machine that has Go to a running JupyterLab, with a GoNB
// kernel whose cells can import pbnb. It also runs notebooks with no browser.
//
// It uses the programs that it finds and installs the others in a folder of its
// own. The kernel is known only to the server started here, so the user's
// kernels stay as they were, even one that is also called gonb.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Options are the choices of one run.
type Options struct {
	Tools     string // Folder for what gets installed; by default pbnb-lab in the user's cache.
	Port      int    // By default the first free one from 8888.
	NoBrowser bool
	Out       io.Writer // Receives the server's address.
	Progress  io.Writer
	Serving   func() // If set, it is called once JupyterLab is up, and the waiting is over.
}

// A launcher holds what the steps of one run share.
type launcher struct {
	Options
	source   string            // The module's folder.
	project  string            // The folder of an author's module, if cells follow its go.mod.
	versions map[string]string // From docker/versions.env.
	scratch  string            // Removed at the end.
	path     []string          // Folders to put before PATH.

	unattended bool // Nobody types cells or reads them as they run.
}

// Run prepares and starts JupyterLab, and serves until ctx ends or the user
// shuts the server down.
func Run(ctx context.Context, o Options) error {
	if o.Port < 0 || o.Port > 65535 {
		return fmt.Errorf("--port %d: want a number from 1 to 65535", o.Port)
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	return launch(o, func(l *launcher) (err error) {
		checkout, project := enclosingModule(here), EnclosingProject(here)
		switch {
		case checkout != "":
			l.source = checkout
		case len(project.Notebooks) > 0:
			err = l.useProject(ctx, project)
		default:
			l.source, err = Source(ctx, l.Progress)
		}
		if err != nil {
			return err
		}
		jupyter, err := l.install(ctx, "jupyter-lab")
		if err != nil {
			return err
		}
		l.compileLibrary(ctx)
		if l.project != "" {
			return l.serve(ctx, jupyter, project.Dir, project.Notebooks[0])
		}
		root, first := checkout, "notebooks/"+firstTutorial
		if checkout == "" {
			root, first = here, tutorialsFolder+"/"+first
			if err := copyTutorials(filepath.Join(root, tutorialsFolder), l.source); err != nil {
				return fmt.Errorf("copying the tutorials: %w: start from a folder that you can write to", err)
			}
		}
		l.trustTutorials(ctx, jupyter)
		return l.serve(ctx, jupyter, root, first)
	})
}

// launch calls work with a launcher whose folders are ready.
func launch(o Options, work func(*launcher) error) (err error) {
	if runtime.GOOS == "windows" {
		return errors.New("GoNB does not run on Windows: run this command in WSL, or use the image in binder/Dockerfile")
	}
	if err := NeedGo(); err != nil {
		return err
	}
	l := &launcher{Options: o}
	if l.Tools, err = toolsFolder(o.Tools); err != nil {
		return fmt.Errorf("%w: name a folder that you can write to with --tools", err)
	}
	if l.scratch, err = os.MkdirTemp("", "pbnb-lab-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(l.scratch)) }()
	return work(l)
}

// NeedGo returns an error if Go is not installed, as it need not be for a released binary.
func NeedGo() error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("go is not on PATH, and a notebook's cells are compiled with it: install it from https://go.dev/dl")
	}
	return nil
}

func toolsFolder(chosen string) (string, error) {
	if chosen == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		chosen = filepath.Join(cache, "pbnb-lab")
	}
	if err := os.MkdirAll(chosen, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(chosen)
}

// compileLibrary fills Go's build cache, which would otherwise keep the first
// cell waiting with no sign of life. The user may be here to edit the library,
// so a failure is only a warning.
func (l *launcher) compileLibrary(ctx context.Context) {
	l.say("Compiling the library (slow only the first time).")
	_, err := Go(ctx, cmp.Or(l.project, l.source), "build", Module+"/pbnb/...", Module+"/render/...")
	l.warn(ctx, "cells that import pbnb may fail", err)
}

func (l *launcher) say(format string, args ...any) {
	fmt.Fprintf(l.Progress, format+"\n", args...)
}

func (l *launcher) warn(ctx context.Context, consequence string, err error) {
	if err != nil && ctx.Err() == nil {
		l.say("warning: %s: %v", consequence, err)
	}
}

// command prepares a program that sees our tools and the extra variables. It
// runs in the scratch folder, where no go.mod or go.work can affect it.
func (l *launcher) command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = l.scratch
	cmd.Env = append(cmd.Environ(), prepend("PATH", l.path...))
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Go runs the go command on the module in dir, whatever workspace lies around
// it, and returns what it printed.
func Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	return output(cmd)
}

// prepend returns the setting that puts folders first in a variable like PATH.
func prepend(variable string, folders ...string) string {
	const separator = string(os.PathListSeparator)
	return variable + "=" + strings.Trim(strings.Join(folders, separator)+separator+os.Getenv(variable), separator)
}

// output runs cmd and returns its standard output. An error ends with the last
// of what cmd said.
func output(cmd *exec.Cmd) ([]byte, error) {
	name := filepath.Base(cmd.Path)
	release, err := tether(cmd)
	if err != nil {
		return nil, err
	}
	defer release()
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w%s", name, err, lastLines(cmp.Or(string(exit.Stderr), string(out))))
	}
	return out, err
}

// lastLines returns the end of a program's messages, indented for an error.
func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return "\n    " + strings.Join(lines[max(0, len(lines)-12):], "\n    ")
}
