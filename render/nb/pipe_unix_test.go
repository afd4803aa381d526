//go:build linux || darwin

package nb

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUnreadCountsBytesAndLeavesNoReaderBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	kernel, readErr := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	file, writeErr := openPipe(path)
	if err := errors.Join(readErr, writeErr); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if _, err := file.WriteString("12345"); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ read, left int }{{0, 5}, {2, 3}, {3, 0}} {
		if _, err := kernel.Read(make([]byte, step.read)); err != nil || unread(file) != step.left {
			t.Fatalf("%d bytes are unread (%v), want %d", unread(file), err, step.left)
		}
	}
	if err := kernel.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteString("6"); !errors.Is(err, unix.EPIPE) {
		t.Errorf("a write with no kernel returned %v, want a broken pipe", err)
	}
}
