package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile writes data to path so that a reader, or a crash, sees either the
// old file or the whole new one. A file that is replaced keeps its permissions,
// and a symbolic link keeps pointing at it.
func WriteFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is a folder or a device, so give the name of a file", path)
	}
	err := replace(path, data)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // Without the draft's name, which means nothing to the caller.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
