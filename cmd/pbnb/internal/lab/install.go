package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// install finds or installs every program, registers the kernel, and returns
// the path of the named program of Jupyter's. It goes on after a failure, so
// that the user learns at once of all that must be supplied.
func (l *launcher) install(ctx context.Context, program string) (jupyter string, err error) {
	if l.versions, err = readVersions(l.source); err != nil {
		return "", err
	}
	jupyter, jupyterErr := l.jupyter(ctx, program)
	gonb, gonbErr := l.goTool(ctx, "gonb")
	_, goimportsErr := l.goTool(ctx, "goimports")
	if err := errors.Join(jupyterErr, gonbErr, goimportsErr); err != nil {
		return "", err
	}
	if !l.unattended {
		_, err = l.goTool(ctx, "gopls")
		l.warn(ctx, "cells will run, but without completion and help", err)
	}
	return jupyter, l.registerKernel(ctx, gonb)
}

// goTool returns the named Go program, installing it if need be, and sees to it
// that the kernel finds it too.
func (l *launcher) goTool(ctx context.Context, name string) (string, error) {
	if found := lookPath(name); found != "" {
		return found, nil
	}
	release := l.versions[strings.ToUpper(name)]
	own := filepath.Join(l.Tools, path.Base(release), name)
	found := lookPath(filepath.Join(l.goBin(ctx), name), own)
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if found == "" {
		l.say("Installing %s in %s.", release, l.Tools)
		if err := l.goInstall(ctx, release, own); err != nil {
			return "", fmt.Errorf("could not install %s: %w\nTo supply it, put a %[1]s on PATH, for instance from: go install %[3]s", name, err, release)
		}
		found = own
	}
	l.path = append(l.path, filepath.Dir(found))
	return found, nil
}

// goBin returns the folder where `go install` puts programs, which many people
// leave off their PATH.
func (l *launcher) goBin(ctx context.Context) string {
	out, _ := output(l.command(ctx, nil, "go", "env", "GOBIN", "GOPATH")) // On failure we look in vain.
	bin, gopath, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	if bin != "" {
		return bin
	}
	first, _, _ := strings.Cut(gopath, string(os.PathListSeparator))
	return first + "/bin"
}

// goInstall builds release aside and moves it to file when it is whole, so that
// an interruption leaves nothing that could be taken for the program.
func (l *launcher) goInstall(ctx context.Context, release, file string) (err error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(filepath.Dir(file), "partial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(aside)) }()
	if _, err := output(l.command(ctx, []string{"GOBIN=" + aside}, "go", "install", release)); err != nil {
		return err
	}
	return os.Rename(filepath.Join(aside, filepath.Base(file)), file)
}

// jupyter returns a program that comes with JupyterLab, installing that if need be.
func (l *launcher) jupyter(ctx context.Context, program string) (string, error) {
	if found := beside(lookPath("jupyter-lab"), program); found != "" {
		return found, nil
	}
	version := l.versions["JUPYTERLAB"]
	prefix := filepath.Join(l.Tools, "jupyterlab@v"+version)
	own := filepath.Join(prefix, "bin", program)
	// An environment cannot be moved, so a file written last marks it as whole.
	mark := filepath.Join(prefix, "complete")
	if _, err := os.Stat(mark); err == nil && lookPath(own) != "" {
		return own, nil
	}

	pip := "python3 -m pip install jupyterlab==" + version
	// In a shell that they have set up, these commands are functions, and the
	// variables name the programs behind them.
	conda := lookPath("micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE"))
	if conda == "" {
		return "", errors.New(program + " is not on PATH, nor is micromamba or conda to install it with. To supply it, run: " + pip)
	}
	l.say("Installing JupyterLab %s in %s.", version, l.Tools)
	err := os.RemoveAll(prefix)
	if err == nil {
		packages := filepath.Join(l.scratch, "conda")
		_, err = output(l.command(ctx, []string{"CONDA_PKGS_DIRS=" + packages, "MAMBA_ROOT_PREFIX=" + packages},
			conda, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
			"python="+l.versions["PYTHON"], "jupyterlab="+version))
	}
	if err == nil {
		err = os.WriteFile(mark, nil, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("could not install JupyterLab: %w\nTo supply it, run: %s", err, pip)
	}
	return own, nil
}

// beside returns the named program from the installation that holds another, or
// else from PATH, or "".
func beside(other, name string) string {
	// Installers such as pipx put only a link on PATH, far from its siblings.
	target, _ := filepath.EvalSymlinks(other)
	return lookPath(filepath.Join(filepath.Dir(other), name), filepath.Join(filepath.Dir(target), name), name)
}

// lookPath returns the absolute path of the first of programs that exists, or "".
func lookPath(programs ...string) string {
	for _, program := range programs {
		if found, err := exec.LookPath(program); err == nil && filepath.IsAbs(found) {
			return found
		}
	}
	return ""
}
