package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pbnb/pbnb/pbnb/disk"
)

var errNoWriter = errors.New("Write: the writer is nil: pass a file or a buffer, or use Save")

// kinds holds, by format, how our files are told from someone's own work. Those of the
// other formats are told by their extension alone.
var kinds = map[string]disk.Kind{"html": disk.Report, "htm": disk.Report, "": disk.Report, "tex": disk.LaTeX}

// save writes a file in the format that its extension names. An existing file is replaced
// only if it is of the same kind, and once the new one is whole.
func save(path string, write func(w io.Writer, format string) error) error {
	var content bytes.Buffer
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	err := write(&content, format)
	if err == nil {
		err = replaceFile(path, format, content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("Save(%q): %w", path, err)
	}
	return nil
}

func replaceFile(path, format string, content []byte) error {
	if kind, known := kinds[format]; known {
		if err := kind.Check(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return disk.Write(path, content)
}
