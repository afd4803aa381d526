package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

var errNoWriter = errors.New("Write: the writer is nil: pass a file or a buffer, or use Save")

// save writes a file in the format that its extension names. An existing file
// is replaced only once the new one is whole.
func save(path string, write func(w io.Writer, format string) error) error {
	var content bytes.Buffer
	err := write(&content, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if err == nil {
		err = replaceFile(path, &content)
	}
	if err != nil {
		return fmt.Errorf("Save(%q): %w", path, err)
	}
	return nil
}

func replaceFile(path string, content *bytes.Buffer) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return atomic.WriteFile(path, content) // It keeps the file's permissions.
	}
	// A new file takes its permissions from the umask, and a pipe or a device
	// must not be renamed over.
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
