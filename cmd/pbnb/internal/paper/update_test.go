//go:build linux || darwin

package paper

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/pbnb/pbnb/cmd/pbnb/internal/lab"
)

var (
	twoNotebooks = []string{"a.ipynb", "notebooks/b.ipynb"}

	oldState = texts("a.ipynb", "old", "notebooks/b.ipynb", "old", "results/stale.tex", "kept",
		"results/1.tex", "old", "results/sub/2.tex", "old", "notebooks/results/3.tex", "old", "notebooks/results/4.tex", "old")
	newRun = texts("a.ipynb", "new", "notebooks/b.ipynb", "new", "results/more/5.tex", "new",
		"results/1.tex", "new", "results/sub/2.tex", "new", "notebooks/results/3.tex", "new", "notebooks/results/4.tex", "new")
)

func newState() files {
	all := maps.Clone(oldState)
	maps.Copy(all, newRun)
	return all
}

func updateWith(p lab.Project, made files) error {
	return rerun(p, true, io.Discard, func(dir string) error { return made.writeIn(dir) })
}

// TestChildUpdate is the process that killedUpdate starts.
func TestChildUpdate(t *testing.T) {
	steps, err := strconv.Atoi(os.Getenv("PBNB_TEST_STEPS"))
	if err != nil {
		return
	}
	if os.Getenv("PBNB_TEST_EXCHANGE") == "false" {
		exchange = func(_, _ string) error { return errors.ErrUnsupported }
	}
	beforeStep = func() {
		if steps == 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // If it fails, the test times out.
			select {}
		}
		steps--
	}
	if err := updateWith(lab.Project{Dir: os.Getenv("PBNB_TEST_DIR"), Notebooks: twoNotebooks}, newRun); err != nil {
		t.Fatal(err)
	}
}

// killedUpdate makes a project, and kills its update after that many steps.
func killedUpdate(t *testing.T, steps int, exchanges bool) (p lab.Project, killed bool) {
	p = lab.Project{Dir: t.TempDir(), Notebooks: twoNotebooks}
	write(t, p.Dir, oldState)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildUpdate$")
	child.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "PBNB_TEST_DIR="+p.Dir,
		fmt.Sprint("PBNB_TEST_STEPS=", steps), fmt.Sprint("PBNB_TEST_EXCHANGE=", exchanges))
	said, err := child.CombinedOutput()
	if err != nil && (child.ProcessState == nil || child.ProcessState.Exited()) {
		t.Fatalf("%v: %s", err, said)
	}
	return p, err != nil
}

// under returns the files whose names start with prefix.
func under(all files, prefix string) files {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(name string, _ []byte) bool { return !strings.HasPrefix(name, prefix) })
	return all
}

func wantNothingHidden(t *testing.T, dir string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if hidden(name) {
			t.Errorf("%s was left behind", name)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAKilledUpdateLeavesTheOldStateOrTheNew(t *testing.T) {
	for _, exchanges := range []bool{exchangeFolders(t.TempDir(), t.TempDir()) == nil, false} {
		sawOld, sawNew := false, false
		for steps := 0; ; steps++ {
			p, killed := killedUpdate(t, steps, exchanges)
			if !killed {
				wantFiles(t, p.Dir, newState())
				wantNothingHidden(t, p.Dir)
				break
			}
			oldOrNew := func(prefix string) (isOld bool) {
				got := under(must(read(p.Dir)), prefix)
				isOld = reflect.DeepEqual(got, under(oldState, prefix))
				if !isOld && !reflect.DeepEqual(got, under(newState(), prefix)) {
					t.Errorf("a kill after %d steps left %q", steps, got)
				}
				return isOld
			}
			if exchanges {
				oldOrNew("results/")
				oldOrNew("notebooks/results/")
			}

			// Any later rerun leaves the whole project in one state, even one that fails.
			failure := errors.New("a cell failed")
			if err := rerun(p, false, io.Discard, func(string) error { return failure }); !errors.Is(err, failure) {
				t.Fatal(err)
			}
			isOld := oldOrNew("")
			sawOld, sawNew = sawOld || isOld, sawNew || !isOld

			if err := updateWith(p, newRun); err != nil {
				t.Fatal(err)
			}
			wantFiles(t, p.Dir, newState())
			wantNothingHidden(t, p.Dir)
		}
		if !sawOld || !sawNew {
			t.Errorf("the kills found the old state: %t, and the new: %t", sawOld, sawNew)
		}
	}
}

func TestFinishingAnUpdateKeepsLaterEdits(t *testing.T) {
	for steps := 0; ; steps++ {
		p, killed := killedUpdate(t, steps, true)
		if !killed {
			t.Fatal("no kill left a record")
		}
		if _, err := os.Stat(filepath.Join(p.Dir, recordName)); err != nil {
			continue
		}
		write(t, p.Dir, texts("a.ipynb", "edited"))
		if found, err := finishUpdate(p); !found || err != nil {
			t.Fatal(found, err)
		}
		want := newState()
		want["a.ipynb"] = []byte("edited")
		wantFiles(t, p.Dir, want)
		return
	}
}

func TestUpdateKeepsLinksPermissionsAndHiddenFiles(t *testing.T) {
	p, outside := lab.Project{Dir: t.TempDir(), Notebooks: twoNotebooks}, t.TempDir()
	write(t, p.Dir, texts("a.ipynb", "old", "notebooks/b.ipynb", "old"))
	write(t, outside, texts("shared/1.tex", "old", "shared/.gitkeep", "kept", "lone.tex", "old"))
	shared := filepath.Join(outside, "shared")
	err := errors.Join(os.Chmod(shared, 0o751), os.Symlink("../lone.tex", filepath.Join(shared, "2.tex")),
		os.Symlink(shared, filepath.Join(p.Dir, "results")), os.Symlink("../results", filepath.Join(p.Dir, "notebooks/results")))
	if err != nil {
		t.Fatal(err)
	}
	if err := updateWith(p, texts("results/1.tex", "one", "notebooks/results/2.tex", "two")); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, outside, texts("shared/1.tex", "one", "shared/2.tex", "two", "lone.tex", "two"))
	for name, want := range map[string]fs.FileMode{".": 0o751, "1.tex": 0o600, ".gitkeep": 0o600} {
		if info, err := os.Stat(filepath.Join(shared, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want the mode %v", name, info, err, want)
		}
	}
}

func TestAnUpdateThatCannotBeDraftedChangesNothing(t *testing.T) {
	p := lab.Project{Dir: t.TempDir(), Notebooks: twoNotebooks}
	write(t, p.Dir, oldState)
	// The second file needs a folder where the first is.
	if err := updateFiles(p, texts("results/1.tex", "new", "results/x", "new", "results/x/y", "new")); err == nil {
		t.Error("the update succeeded")
	}
	wantFiles(t, p.Dir, oldState)
	wantNothingHidden(t, p.Dir)
}
