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
	forced := getenv("CLICOLOR_FORCE")
	s.color = getenv("NO_COLOR") == "" && (s.terminal || forced != "" && forced != "0")
	return s
}

// print writes the command's output. A reader that has left, such as head, wanted no more of it.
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
