package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
)

// Module is the path of pbnb's module.
const Module = "github.com/pbnb/pbnb"

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?` + regexp.QuoteMeta(Module) + `"?\s*$`)

// enclosingModule returns the copy of pbnb that holds dir, or "".
func enclosingModule(dir string) string { return enclosing(dir, moduleLine) }

// enclosing returns the nearest folder from dir upwards whose go.mod has a
// matching line, or "".
func enclosing(dir string, line *regexp.Regexp) string {
	for {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && line.Match(text) {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// builtFrom returns the folder of this file when it was compiled. Tests replace it.
var builtFrom = func() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(file)
}

// Source finds the source of this very program, for cells to import.
// It is still where it was compiled, in a checkout or the module cache, unless
// that was cleared or the program was copied from another machine.
func Source(ctx context.Context, progress io.Writer) (string, error) {
	if dir := builtFrom(); filepath.IsAbs(dir) {
		if source := enclosingModule(dir); source != "" {
			return source, nil
		}
	}
	const wayOut = "run this command inside a checkout of " + Module
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasPrefix(info.Main.Version, "v") || strings.HasSuffix(info.Main.Version, "+dirty") {
		return "", errors.New("cells need pbnb's source, and the checkout that this program was built from is gone: " + wayOut)
	}
	release := Module + "@" + info.Main.Version
	fmt.Fprintf(progress, "Downloading %s.\n", release)
	out, err := Go(ctx, os.TempDir(), "mod", "download", "-json", release)
	var downloaded struct{ Dir string }
	if err == nil {
		err = json.Unmarshal(out, &downloaded)
	}
	if err != nil {
		return "", fmt.Errorf("could not download pbnb's source: %w\nTo supply it, %s", err, wayOut)
	}
	return downloaded.Dir, nil
}

// readVersions reads the versions that the image is built with.
func readVersions(source string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(source, "docker", "versions.env"))
	if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !strings.HasPrefix(name, "#") {
			versions[name] = value
		}
	}
	return versions, nil
}
