package paper

import "golang.org/x/sys/unix"

// exchangeFolders gives each of two folders the other's name, in one step.
func exchangeFolders(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
