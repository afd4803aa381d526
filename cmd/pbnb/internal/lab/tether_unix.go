//go:build unix

package lab

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A program that we start must end when we do, even by SIGKILL, which we cannot
// catch. So it gets a process group of its own, and in that group a shell waits
// on a lifeline: a pipe whose only writer we are. However we end, the system
// closes the pipe, and the shell ends the group.

// tetherScript runs its arguments, with the lifeline on descriptor 3.
const tetherScript = `(read -r _ <&3; kill -s TERM 0) >/dev/null 2>&1 & exec "$@" 3<&-`

// tether sends SIGTERM to cmd, and to all that it starts in its group, when this
// process or cmd's context ends, or when release is called. Jupyter stops its
// kernels on that signal. Ctrl-C or a closed terminal would end it at once and
// orphan them, but those do not reach the group.
func tether(cmd *exec.Cmd) (release func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Args = append([]string{"sh", "-c", tetherScript, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/bin/sh"
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = ours.Close
	cmd.WaitDelay = 15 * time.Second
	return func() { _ = errors.Join(theirs.Close(), ours.Close()) }, nil // Nothing was written.
}

// tetherByName is tether for a program that another one starts, in a group of its
// own and with no descriptor of ours. It makes a named pipe at path, and returns the
// words to put before the program's own.
func tetherByName(path string) (words []string, release func(), err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	ours, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	// Opening a named pipe to read waits for a writer, and we may be gone by then.
	// So the shell is a writer itself for that moment.
	const open = `exec 4<>"$0" 3<"$0" 4>&-; `
	return []string{"/bin/sh", "-c", open + tetherScript, path}, func() { _ = ours.Close() }, nil
}
