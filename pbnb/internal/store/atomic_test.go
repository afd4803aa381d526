//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteFileKeepsPermissionsAndLinks(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write := func(path, text string, want fs.FileMode) {
		t.Helper()
		if err := WriteFile(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(file); string(got) != text || info.Mode() != want {
			t.Errorf("the file holds %q with mode %v, want %q with %v", got, info.Mode(), text, want)
		}
	}
	write(file, "new", 0o640)
	if err := errors.Join(os.Chmod(file, 0o604), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	write(file, "replaced", 0o604)
	write(link, "through the link", 0o604)
}
