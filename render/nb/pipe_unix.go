//go:build linux || darwin

package nb

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// openPipe opens a FIFO for writing. A plain open would wait for ever if the
// variable had outlived its kernel, so this one gives the reader a moment and
// then fails.
func openPipe(path string) (*os.File, error) {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err == nil {
			err = unix.SetNonblock(fd, false)
			return os.NewFile(uintptr(fd), path), err
		}
		waiting := errors.Is(err, unix.ENXIO) || errors.Is(err, unix.EINTR)
		if !waiting || time.Since(start) > patience/5 {
			return nil, err
		}
	}
}

// unread returns the number of bytes in a FIFO.
//
// On macOS a FIFO is a pair of sockets, and a descriptor that can write answers
// for the writing socket, which is always empty. So this asks one that can only
// read. It is not kept open: as a second reader, it would make a write wait for
// ever where it should fail because the kernel has gone.
func unread(file *os.File) int {
	fd, err := unix.Open(file.Name(), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(file.Name(), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return 0
	}
	defer func() { _ = unix.Close(fd) }() // Nothing was read.
	n, err := unix.IoctlGetInt(fd, bytesWaiting)
	if err != nil {
		return 0
	}
	return n
}
