//go:build unix

package lab

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Every mock reports to the test over a connection that lasts as long as it does.
func TestNoProgramOutlivesAKilledRun(t *testing.T) {
	for _, during := range []string{"go mod download", "micromamba create", "cell"} {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			t.Run(fmt.Sprint(signal, " during ", during), func(t *testing.T) {
				m := newMachine(t, "launcher", "go", "micromamba", "gonb", "goimports", "kernel", "cell")
				m.write("project/a.ipynb", "{}")
				listener := m.occupyPort().(*net.TCPListener)
				defer func() { m.check(listener.Close()) }()
				deadline := time.Now().Add(time.Minute)
				m.check(listener.SetDeadline(deadline))
				t.Setenv("MOCK_WITNESS", listener.Addr().String())
				t.Setenv("MOCK_HANGS", during)
				launcher := exec.CommandContext(t.Context(), "launcher", m.path("tools"))
				m.check(launcher.Start())

				programs := map[string]net.Conn{}
				for latest := ""; !strings.HasPrefix(latest, during); {
					conn, err := listener.Accept()
					m.check(err)
					m.check(conn.SetDeadline(deadline))
					latest, err = bufio.NewReader(conn).ReadString('\n')
					m.check(err)
					programs[latest] = conn
				}
				m.check(launcher.Process.Signal(signal))
				for program, conn := range programs {
					if _, err := io.ReadAll(conn); err != nil {
						t.Errorf("this is still running: %s", program)
					}
					m.check(conn.Close())
				}
				_ = launcher.Wait() // It reports the signal.
			})
		}
	}
}
