package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/schedlint/schedlint/lint/internal/process"
)

// A stream is standard output or standard error, with what it can display.
type stream struct {
	io.Writer
	// terminal says that a person is watching and that the cursor can be moved.
	terminal bool
	color    bool
	// width is 0 where lines may be of any length.
	width int
}

func newStream(w io.Writer, getenv func(string) string) stream {
	if w == nil {
		return stream{Writer: io.Discard}
	}
	s := stream{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.terminal = getenv("TERM") != "dumb"
		s.width, _, _ = term.GetSize(int(file.Fd())) // A terminal of unknown size gets no wrapping.
		s.width = max(s.width, 0)
	}
	forceValue := getenv("CLICOLOR_FORCE")
	forced := forceValue != "" && forceValue != "0"
	disabled := getenv("NO_COLOR") != ""
	s.color = !disabled && (s.terminal || forced)
	return s
}

// print writes the command's output. It is not an error if a reader such as head has closed the pipe.
func (s stream) print(text string) error {
	if text == "" {
		return nil
	}
	if _, err := io.WriteString(s, text); err != nil && !process.IsClosedPipe(err) {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}

func (s stream) eraseLine() {
	if s.terminal {
		fmt.Fprint(s, "\r\x1b[K")
	}
}
