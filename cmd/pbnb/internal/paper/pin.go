package paper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
	"github.com/pbnb/pbnb/pbnb"
)

const command = lab.Module + "/cmd/pbnb"

var goLine = regexp.MustCompile(`(?m)^go .*$`)

// pin returns the folder of the pbnb that the repository in dir is to use. That
// is this program's own, with a go.mod and go.sum that pin it, unless dir has a
// go.mod already.
func pin(ctx context.Context, dir string, progress io.Writer) (source string, module files, err error) {
	if _, err := os.Lstat(filepath.Join(dir, "go.mod")); err == nil {
		project := lab.EnclosingProject(dir)
		if project.Dir != dir {
			return "", nil, fmt.Errorf("%s has a go.mod that does not require pbnb: name another folder, or first run there: go get -tool %s", dir, command)
		}
		source, err = project.Source(ctx)
		return source, files{}, err
	}
	if source, err = lab.Source(ctx, progress); err != nil {
		return "", nil, err
	}
	require := fmt.Sprintf("require %s %s", lab.Module, pbnb.Version())
	if published := strings.HasSuffix(source, "@"+pbnb.Version()); !published { // So the module cache names its folders.
		require = fmt.Sprintf("require %s v0.0.0\n\nreplace %[1]s => %q", lab.Module, source)
		fmt.Fprintf(progress, `warning: this program was built from a checkout, so go.mod points to that folder, which Binder cannot reach.
Before you publish, pin a tag or a commit that is public:
  go mod edit -dropreplace=%s -droprequire=%[1]s
  go get %[1]s@VERSION
  go mod tidy
`, lab.Module)
	}
	if module, err = tidied(ctx, source, require); err != nil {
		return "", nil, fmt.Errorf("could not make go.mod: %w", err)
	}
	return source, module, nil
}

// tidied returns a tidy go.mod and go.sum for a module with the given lines.
//
// "go mod tidy" does not read notebooks, and drops what no Go file imports. It
// does keep a tool, and the command imports all that a cell can. The version of
// Go is pbnb's and not this machine's, which may be newer than the image's.
func tidied(ctx context.Context, source, require string) (module files, err error) {
	ours, modErr := os.ReadFile(filepath.Join(source, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(source, "go.sum"))
	if err := errors.Join(modErr, sumErr); err != nil {
		return nil, err
	}
	module = files{
		"go.mod": fmt.Appendf(nil, "module paper\n\n%s\n\ntool %s\n\n%s\n", goLine.Find(ours), command, require),
		"go.sum": sums,
	}
	scratch, err := os.MkdirTemp("", "pbnb-init-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	for name, text := range module {
		if err := os.WriteFile(filepath.Join(scratch, name), text, 0o600); err != nil {
			return nil, err
		}
	}
	if _, err := lab.Go(ctx, scratch, "mod", "tidy"); err != nil {
		return nil, err
	}
	return read(scratch)
}
