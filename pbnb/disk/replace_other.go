//go:build !windows

package disk

import (
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace keeps its draft beside path. In the system's temporary folder, others
// could read it, and it would miss the group that a shared folder hands down.
func replace(path string, data []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(filepath.Dir(path)))
}
