//go:build linux || darwin

package paper

import (
	"os"
	"syscall"
)

// lock waits until no other process is updating the project in dir, since they
// would share their drafts. A file system without locks goes without.
func lock(dir string) (unlock func()) {
	folder, err := os.Open(dir)
	if err != nil {
		return func() {} // The update fails too, and says why.
	}
	_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	return func() { _ = folder.Close() } // It was only read.
}
