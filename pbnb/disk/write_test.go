//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteKeepsPermissionsAndLinks(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write := func(path, text string, want fs.FileMode) {
		t.Helper()
		if err := Write(path, []byte(text)); err != nil {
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
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	write(link, "through a link to nothing", 0o640)
}

func TestResolveGoesWhereTheSystemDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "deep"), os.Symlink("../new", "a/b/up"),
		os.Symlink("deep/up", "chain"), os.Symlink("circle", "circle"))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"new": "new", "deep/new": "a/b/new", "deep/../new": "a/new", "chain": "a/new", "circle": "", "no/new": "",
	} {
		if got, err := Resolve(path); got != want || (err != nil) != (want == "") {
			t.Errorf("Resolve(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestAPipeIsWrittenToAndStays(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(Report.Check(pipe), Write(pipe, []byte("page"))); err != nil {
		t.Fatal(err)
	}
	got, err := io.ReadAll(reader)
	if err := errors.Join(err, reader.Close()); err != nil || string(got) != "page" {
		t.Errorf("read %q, %v", got, err)
	}
}
