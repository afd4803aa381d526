package disk

import (
	"bytes"
	"io/fs"

	"github.com/natefinch/atomic"
)

// replace cannot use renameio, which leaves Windows out. Package atomic would
// not do elsewhere, since it makes a new file readable by its owner alone.
func replace(path string, data []byte, _ fs.FileMode) error {
	return atomic.WriteFile(path, bytes.NewReader(data))
}
