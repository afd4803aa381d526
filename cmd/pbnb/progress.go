package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pbnb/pbnb/pbnb/job"
)

const (
	redraw = 100 * time.Millisecond
	// A terminal gets one line that is rewritten, and a log gets a line now and then. Neither hears of a short run.
	terminalDelay, logDelay, logPause = 500 * time.Millisecond, 2 * time.Second, 10 * time.Second
)

// A meter shows on standard error what a command is doing and for how long it has run. It goes
// by the clock, so no step is silent, even one that reports nothing.
type meter struct {
	err io.Writer
	// A terminal has a bar for a stage whose share is known, and a spinner for any other. A log has neither.
	bar, spinner *progressbar.ProgressBar

	mutex   sync.Mutex
	due     time.Duration // When to show the next line.
	drawn   int           // The width of the line that a terminal shows.
	midLine bool          // The command has printed part of a line there.
}

func terminalMeter(screen io.Writer) *meter {
	const unknownLength = -1
	options := []progressbar.Option{
		progressbar.OptionSetWriter(screen),
		progressbar.OptionSetWidth(20),
		// Its clocks would time one bar, and the line gives the time of the whole command.
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetPredictTime(false),
		// Else the spinner would redraw itself, even in the middle of other output.
		progressbar.OptionSetSpinnerChangeInterval(0),
	}
	return &meter{
		err:     screen,
		bar:     progressbar.NewOptions(100, options...),
		spinner: progressbar.NewOptions(unknownLength, options...),
		due:     terminalDelay,
	}
}

// watched returns the console with a meter.
func (c console) watched() console {
	m := &meter{err: c.err, due: logDelay}
	if isTerminal(c.err) {
		m = terminalMeter(c.err)
	}
	if !isOwnFile(c.out, c.err) {
		c.out = beside{c.out, m}
	}
	c.err = beside{c.err, m}
	options, stop := job.Watch(redraw, m.show)
	c.progress = options
	c.unwatch = func() {
		stop()
		if m.mutex.TryLock() { // Else an interrupt has abandoned a write, which erased the line.
			defer m.mutex.Unlock()
			m.erase()
		}
	}
	return c
}

// infoOf describes a stream, or returns nil if it is no file.
func infoOf(stream any) fs.FileInfo {
	if f, ok := stream.(*os.File); ok {
		if info, err := f.Stat(); err == nil {
			return info
		}
	}
	return nil
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// isOwnFile reports whether out is a plain file that err is not. A pipe may lead to err's screen.
func isOwnFile(out, err io.Writer) bool {
	info := infoOf(out)
	return info != nil && info.Mode().IsRegular() && !os.SameFile(info, infoOf(err))
}

func (m *meter) show(p job.Progress, elapsed time.Duration) {
	if !m.mutex.TryLock() { // A write may be waiting for a pager, which then has the screen.
		return
	}
	defer m.mutex.Unlock()
	if elapsed < m.due || m.midLine {
		return
	}
	line := fmt.Sprintf("%4.0f s  %s", elapsed.Seconds(), cmp.Or(p.Stage, "working"))
	if m.bar != nil {
		m.draw(line, p.Fraction)
		return
	}
	if p.Fraction > 0 {
		line += fmt.Sprintf(": %d%%", int(100*p.Fraction))
	}
	fmt.Fprintln(m.err, line)
	m.due = elapsed + logPause
}

func (m *meter) draw(line string, fraction float64) {
	m.erase()
	shown := m.spinner
	if fraction > 0 {
		shown = m.bar
	}
	shown.Describe(line) // First, or the bar would be drawn again with its old line.
	if fraction > 0 {
		// A bar that reaches its end never moves again, and the next stage needs it.
		_ = shown.Set(min(int(100*fraction), 99)) // Progress that cannot be shown is no reason to stop.
	}
	m.drawn = utf8.RuneCountInString(strings.TrimPrefix(shown.String(), "\r"))
}

// erase blanks the line. The bar's own Clear does not on Windows.
func (m *meter) erase() {
	if m.drawn > 0 {
		fmt.Fprintf(m.err, "\r%*s\r", m.drawn, "")
		m.drawn = 0
	}
}

// beside is a stream that shares a screen or a log with a meter, and keeps its lines apart from the meter's.
type beside struct {
	stream io.Writer
	meter  *meter
}

func (b beside) Write(p []byte) (int, error) {
	b.meter.mutex.Lock()
	defer b.meter.mutex.Unlock()
	b.meter.erase()
	if len(p) > 0 {
		b.meter.midLine = p[len(p)-1] != '\n'
	}
	return b.stream.Write(p)
}

// underlying returns the stream that a writer leads to, past any meter.
func underlying(w io.Writer) io.Writer {
	if b, ok := w.(beside); ok {
		return b.stream
	}
	return w
}

// stage names what the command does next, and returns the options by which that reports its progress.
func (c console) stage(name string) job.Options {
	c.progress.Report(name, 0)
	return c.progress
}

func (c console) warn(warnings ...string) {
	for _, w := range warnings {
		fmt.Fprintln(c.err, "warning:", w)
	}
}
