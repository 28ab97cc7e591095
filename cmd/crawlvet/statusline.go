package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// statusLine is one line of progress on a terminal, for a command that prints
// rows meanwhile and so cannot give the screen to a bar.
type statusLine struct {
	mu    sync.Mutex
	shown bool
}

// showStatus redraws text until stop is called. It does nothing unless
// standard error is a terminal.
func showStatus(cmd *cobra.Command, text func(elapsed time.Duration) string) (stop func()) {
	if !isTerminal(cmd.ErrOrStderr()) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	line := &statusLine{}
	cmd.SetErr(belowStatus{os.Stderr, line})
	if isTerminal(cmd.OutOrStdout()) {
		cmd.SetOut(belowStatus{os.Stdout, line})
	}
	start, done := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-done:
				line.draw("")
				return
			case <-tick:
				line.draw(text(time.Since(start)))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
}

func (s *statusLine) draw(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		text = text[:min(len(text), width-1)] // a wrapped line could not be cleared
	}
	fmt.Fprint(os.Stderr, text)
	s.shown = text != ""
}

func (s *statusLine) clear() {
	if s.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		s.shown = false
	}
}

// belowStatus is a terminal on which the status line makes way for other output.
type belowStatus struct {
	file *os.File
	line *statusLine
}

func (w belowStatus) Fd() uintptr { return w.file.Fd() }

func (w belowStatus) Write(text []byte) (int, error) {
	w.line.mu.Lock()
	defer w.line.mu.Unlock()
	w.line.clear()
	return w.file.Write(text)
}
