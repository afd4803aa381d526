package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Execute runs the project's notebooks in turn, with no browser and no fit from
// an earlier run. It runs their copies in dir, and saves the outputs there.
func Execute(ctx context.Context, o Options, p Project, dir string) error {
	return launch(o, func(l *launcher) error {
		l.unattended = true
		if err := l.useProject(ctx, p); err != nil {
			return err
		}
		nbconvert, err := l.install(ctx, "jupyter-nbconvert")
		if err != nil {
			return err
		}
		release, err := l.tetherKernel()
		if err != nil {
			return err
		}
		defer release()
		context.AfterFunc(ctx, release) // A signal does not end nbconvert while its kernel is busy.
		for _, name := range p.Notebooks {
			l.say("Running %s.", name)
			if err := l.execute(ctx, nbconvert, filepath.Join(dir, name)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

func (l *launcher) execute(ctx context.Context, nbconvert, notebook string) error {
	// When nbconvert stops at a failed cell, it drops the output that says why. It
	// also takes a name for a pattern, so the notebook goes through a pipe.
	cmd := l.withKernel(ctx, nbconvert, "--stdin", "--stdout", "--to=notebook", "--execute", "--allow-errors",
		"--ExecutePreprocessor.record_timing=False")
	cmd.Dir = filepath.Dir(notebook)
	cmd.Env = append(cmd.Env, "PBNB_CACHE="+filepath.Join(l.scratch, "fits"))
	text, err := os.ReadFile(notebook)
	if err != nil {
		return err
	}
	cmd.Stdin = bytes.NewReader(text)
	if text, err = output(cmd); err != nil {
		return err
	}
	if err := firstFailure(text); err != nil {
		return err
	}
	return os.WriteFile(notebook, text, 0o666)
}

// lines is a notebook's text, which is stored whole or as a list of lines.
type lines string

func (s *lines) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		*s = lines(strings.Join(list, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// firstFailure returns an error with the last words of an executed notebook's
// first failed cell, if there is one.
func firstFailure(executed []byte) error {
	var notebook struct {
		Cells []struct {
			Outputs []struct {
				Type   string `json:"output_type"`
				Evalue string
				Text   lines
				Data   struct {
					Plain lines `json:"text/plain"`
				}
			}
		}
	}
	if err := json.Unmarshal(executed, &notebook); err != nil {
		return fmt.Errorf("reading what nbconvert made of it: %w", err)
	}
	for i, cell := range notebook.Cells {
		said, failed := "", false
		for _, o := range cell.Outputs {
			if text := strings.TrimSpace(string(o.Text+o.Data.Plain) + o.Evalue); text != "" {
				said += text + "\n"
			}
			failed = failed || o.Type == "error"
		}
		if failed {
			return fmt.Errorf("cell %d failed:%s", i+1, lastLines(colours.ReplaceAllString(said, "")))
		}
	}
	return nil
}
