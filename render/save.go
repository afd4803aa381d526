package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pbnb/pbnb/internal/disk"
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
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.Write(path, content.Bytes())
}
