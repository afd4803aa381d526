package nb

import (
	"encoding/gob"
	"os"
	"sync"
	"time"

	"github.com/pbnb/pbnb/render/internal/display"
)

// A message is what GoNB decodes from its display pipe. Repeating a DisplayID
// replaces the output that had it.
type message struct {
	Data      display.Output
	DisplayID string
}

// A pipe is the connection to the kernel. A gob stream defines each type once,
// so a process must keep to one encoder.
type pipe struct {
	mu      sync.Mutex
	file    *os.File
	encoder *gob.Encoder
}

// patience is how long to wait for the kernel to read what is in the pipe.
// Writing more than the pipe holds waits for as long as the kernel keeps it
// open, since half a message would spoil all later ones.
const patience = 10 * time.Second

// connect returns the connection to the kernel, or nil outside a notebook.
var connect = sync.OnceValue(func() *pipe {
	path := os.Getenv("GONB_PIPE")
	if path == "" {
		return nil
	}
	file, err := openPipe(path)
	if err != nil {
		return nil
	}
	return &pipe{file: file, encoder: gob.NewEncoder(file)}
})

// send returns once the kernel has published the outputs. The cell ends with
// its process, and a notebook drops what is published after that.
//
// Reading comes well before publishing when a figure is large. But the kernel
// takes one message at a time, so it has finished with this one when it reads
// the next. That is a blank, whose fixed ID makes it one output for the life of
// the kernel.
func (p *pipe) send(displayID string, outputs ...display.Output) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	deadline := time.Now().Add(patience)
	var messages []message
	for _, data := range outputs {
		messages = append(messages, message{data, displayID})
	}
	for _, m := range append(messages, message{display.Output{"text/plain": ""}, "pbnb-blank"}) {
		if err := p.encoder.Encode(m); err != nil {
			return err
		}
		for unread(p.file) > 0 && time.Now().Before(deadline) {
			time.Sleep(200 * time.Microsecond)
		}
	}
	return nil
}
