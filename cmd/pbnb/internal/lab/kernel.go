package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// registerKernel has GoNB describe itself in the scratch folder, with the
// project, or else pbnb's source, in the workspace of every notebook.
func (l *launcher) registerKernel(ctx context.Context, gonb string) error {
	workspace := cmp.Or(l.project, l.source)
	if strings.Contains(workspace, ",") { // GoNB would take it for a list.
		link := filepath.Join(l.scratch, "source")
		if err := os.Symlink(workspace, link); err != nil {
			return err
		}
		workspace = link
	}
	cmd := l.command(ctx, []string{"JUPYTER_DATA_DIR=" + l.scratch}, gonb, "-install", "-force_deps", "-go_work="+workspace)
	if l.unattended {
		cmd.Args = append(cmd.Args, "-raw_error") // As text, not HTML.
	}
	if _, err := output(cmd); err != nil {
		return fmt.Errorf("%s could not set up the kernel: %w\nIf it is an old release, replace it: go install %s", gonb, err, l.versions["GONB"])
	}
	if l.project == "" {
		return nil
	}
	return l.editKernel(keepOffline)
}

// keepOffline keeps a kernel's Go off the network. GoNB runs "go get" before each
// cell, which would put the latest release of every import in place of the one
// that the project pins. The server's terminals are left free to add modules.
func keepOffline(spec map[string]any) {
	spec["env"] = map[string]string{"GOPROXY": "off", "GONOPROXY": "none"} // The second covers private modules.
}

// tetherKernel has the kernel and its cell end with this process, or when release
// is called. Jupyter starts a kernel in a session of its own, and GoNB outlives a
// client that did not get to stop it.
func (l *launcher) tetherKernel() (release func(), err error) {
	words, release, err := tetherByName(filepath.Join(l.scratch, "lifeline"))
	if err != nil {
		return nil, err
	}
	err = l.editKernel(func(spec map[string]any) {
		var argv []any
		for _, word := range words {
			argv = append(argv, word)
		}
		own, _ := spec["argv"].([]any) // Without it the kernel cannot start, and Jupyter says so.
		spec["argv"] = append(argv, own...)
	})
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// editKernel changes the file that tells Jupyter how to start our kernel.
func (l *launcher) editKernel(edit func(spec map[string]any)) error {
	file := filepath.Join(l.scratch, "kernels", "gonb", "kernel.json")
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	spec := map[string]any{}
	if err := json.Unmarshal(text, &spec); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	edit(spec)
	if text, err = json.Marshal(spec); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// withKernel prepares a program of Jupyter's that finds our kernel.
func (l *launcher) withKernel(ctx context.Context, jupyter string, args ...string) *exec.Cmd {
	// GoNB makes a workspace for each notebook, and GOWORK would override it.
	return l.command(ctx, []string{prepend("JUPYTER_PATH", l.scratch), "GOWORK="}, jupyter, args...)
}
