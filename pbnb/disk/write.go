// Package disk writes the files that the library and the command save, so that
// nothing is lost: a file is replaced whole or not at all, and [Kind.Check] keeps
// an output off a file of another kind.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write writes data to path so that a reader, or a crash, sees either the old
// file or the whole new one. A file that is replaced keeps its permissions, and a
// symbolic link keeps pointing at it. A pipe or a terminal is simply written to.
func Write(path string, data []byte) error { return WriteMode(path, data, 0o666) }

// WriteMode is Write with the permissions of a new file, before the umask.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	return cannotWrite(path, write(path, data, mode))
}

func write(path string, data []byte, mode fs.FileMode) error {
	switch old, err := os.Stat(path); {
	case err != nil: // The file is new, or else writing it fails for the same reason.
	case isStream(old):
		return os.WriteFile(path, data, mode)
	case !old.Mode().IsRegular():
		return errNoFile
	}
	target, err := Resolve(path)
	if err != nil {
		return err
	}
	return replace(target, data, mode)
}

var errNoFile = errors.New("it is a folder or a device, so give the name of a file")

// isStream is true of what keeps no content, and must not be renamed over.
func isStream(info fs.FileInfo) bool {
	return info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

// cannotWrite words the cause of a failure, and is nil if there is none.
func cannotWrite(path string, cause error) error {
	if cause == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = named.Err // Without the draft's name, which means nothing to the caller.
	}
	return fmt.Errorf("cannot write %s: %w", path, cause)
}

// Resolve returns the name, free of symbolic links, at which a write to path
// would land. Unlike [filepath.EvalSymlinks], it follows a link to a file that is
// not there yet. The file's folder must be there.
func Resolve(path string) (string, error) {
	for {
		target, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return target, err // A circle of links ends here too.
		}
		// Dir and Join would cancel "link/..", which is not where the system goes.
		folder, name := filepath.Split(path)
		if folder, err = filepath.EvalSymlinks(folder + "."); err != nil {
			return "", err
		}
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(folder, name), nil
		}
		path = link
		if !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
}
