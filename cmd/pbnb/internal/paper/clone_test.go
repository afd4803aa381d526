package paper

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// clonedOnWindows commits the files, and returns a clone made with core.autocrlf.
func clonedOnWindows(t *testing.T, all files) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir, clone := t.TempDir(), t.TempDir()
	write(t, dir, all)
	for _, args := range [][]string{
		{"init"},
		{"add", "."},
		{"-c", "user.name=Author", "-c", "user.email=author@example.org", "commit", "-m", "Start"},
		{"clone", "--config", "core.autocrlf=true", ".", clone},
	} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir = dir
		git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"} // Without the user's settings.
		if said, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, said)
		}
	}
	return clone
}

func TestACloneWithAutocrlfHasTheSameBytes(t *testing.T) {
	ours := texts("notebooks/data/windows.csv", "a\r\n1\r\n")
	for _, name := range []string{".gitattributes", "docker/versions.env", "docker/entrypoint.sh", "binder/Dockerfile"} {
		ours[name] = must(os.ReadFile(filepath.Join(checkout, name)))
	}
	paper := texts("results/n.tex", "a\nb\n", "notebooks/results/n.csv", "a\r\n1\r\n", "data/windows.csv", "a\r\n1\r\n")
	if err := paper.addTemplate(Unnamed); err != nil {
		t.Fatal(err)
	}
	if err := paper.addFromSource(checkout); err != nil {
		t.Fatal(err)
	}
	for _, all := range []files{ours, paper} {
		clone := clonedOnWindows(t, all)
		for name, want := range all {
			if !bytes.Equal(must(os.ReadFile(filepath.Join(clone, name))), want) {
				t.Errorf("the clone's %s differs", name)
			}
		}
	}

	// Init keeps a .gitattributes that the author has, and the image must still build.
	paper[".gitattributes"] = []byte("*.zip binary\n")
	for name, content := range must(read(filepath.Join(clonedOnWindows(t, paper), "docker"))) {
		if bytes.Contains(content, []byte("\r")) {
			t.Errorf("the clone's docker/%s has Windows line endings", name)
		}
	}
}
