package notebooks

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "execute every notebook on GoNB and save it with its new outputs")

// TestKernel executes the notebooks on the GoNB found on PATH. With -update it
// is also how their saved outputs are made.
func TestKernel(t *testing.T) {
	for _, program := range []string{"gonb", "goimports", "jupyter-nbconvert"} {
		if _, err := exec.LookPath(program); err != nil && *update {
			t.Fatalf("-update needs %s on PATH", program)
		} else if err != nil {
			t.Skipf("%s is not on PATH, so no notebook is run on the real kernel", program)
		}
	}
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	runTutorials(t, *update, func(t *testing.T, name string) {
		// A data folder of its own spares the user's kernels. GoNB calls `go get`
		// for each cell, which must not reach past the versions in go.mod.
		env := append(emptyCache(t), "JUPYTER_DATA_DIR="+t.TempDir(), "JUPYTER_PATH=", "JUPYTER_PREFER_ENV_PATH=0", "GOPROXY=off")
		run := func(program string, args ...string) {
			t.Helper()
			cmd := exec.CommandContext(t.Context(), program, args...)
			cmd.Env = env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", program, err, out)
			}
		}
		executed := filepath.Join(scratchFolder(t), name)
		copyFile(t, executed, name)
		run("gonb", "-install", "-force_deps", "-raw_error", "-go_work="+checkout)
		run("jupyter-nbconvert", "--to=notebook", "--execute", "--inplace",
			"--ExecutePreprocessor.record_timing=False", executed)
		for _, fault := range faults(read(t, executed)) {
			t.Error(fault)
		}
		if *update && !t.Failed() {
			copyFile(t, name, executed)
		}
	})
}

func copyFile(t *testing.T, to, from string) {
	t.Helper()
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
