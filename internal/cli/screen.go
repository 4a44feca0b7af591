package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/weir-dsms/weir/internal/format/table"
)

// These are all the control sequences that weir sends. None sets a mode, so a kill leaves the terminal as it was.
const (
	cursorUp    = "\x1b[%dA"
	clearLine   = "\x1b[K"
	clearBelow  = "\x1b[J"
	bold, faint = "\x1b[1m", "\x1b[2m"
	cyan, plain = "\x1b[36m", "\x1b[m"
)

// A line is text with no control characters, and the style to draw it in.
type line struct{ text, style string }

// A screen keeps some lines at the bottom of a terminal, below all that is printed there, and redraws them in place.
// The cursor rests at the start of the line after them.
type screen struct {
	terminal *os.File
	styled   bool

	mu    sync.Mutex
	shown []line
}

func newScreen(terminal *os.File) *screen {
	return &screen{terminal: terminal, styled: os.Getenv("NO_COLOR") == ""}
}

func (s *screen) size() (width, height int) {
	width, height, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || width < 2 || height < 2 {
		return 80, 24
	}
	return width, height
}

// show replaces the lines, cut to fit: one that wrapped or scrolled away could not be found again.
func (s *screen) show(lines []line) {
	width, height := s.size()
	lines = slices.Clone(lines[:min(len(lines), height-1)])
	for i := range lines {
		lines[i].text = truncate(lines[i].text, width-1)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paint(lines)
}

// paint writes over the old lines in one write, and does not clear them first, so that nothing flickers.
func (s *screen) paint(lines []line) {
	if slices.Equal(lines, s.shown) {
		return
	}
	if inBackground(s.terminal) {
		s.shown = nil // whatever is at the bottom now is somebody else's
		return
	}
	// A terminal that has been narrowed has wrapped the old lines.
	width, _ := s.size()
	up := 0
	for _, l := range s.shown {
		up += 1 + max(0, uniseg.StringWidth(l.text)-1)/width
	}
	text := []byte{'\r'}
	if up > 0 {
		text = fmt.Appendf(text, cursorUp, up)
	}
	for _, l := range lines {
		text = append(text, s.style(l)+clearLine+"\n"...)
	}
	_, _ = s.terminal.Write(append(text, clearBelow...)) // the run's own output will meet the same failure
	s.shown = lines
}

func (s *screen) style(l line) string {
	if !s.styled || l.style == "" {
		return l.text
	}
	return l.style + l.text + plain
}

func truncate(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end := 0
	for g := uniseg.NewGraphemes(text); g.Next() && g.Width() < width; width -= g.Width() {
		_, end = g.Positions()
	}
	return text[:end] + "…"
}

// hideEcho removes the ^C that the terminal has printed, which would push the next line out of its columns.
func (s *screen) hideEcho() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.terminal.WriteString("\r" + clearLine)
}

// An above writes whole lines to a terminal, above a screen's own.
type above struct {
	screen *screen
	to     io.Writer
	// restores brings the screen's lines back at once, and not with the next drawing.
	restores bool
}

func (a above) Write(p []byte) (int, error) {
	a.screen.mu.Lock()
	defer a.screen.mu.Unlock()
	if a.restores {
		defer a.screen.paint(a.screen.shown)
	}
	a.screen.paint(nil)
	return a.to.Write(p)
}

// A disarmed writer takes whole lines, and keeps a terminal from obeying anything in them.
type disarmed struct{ to io.Writer }

func (d disarmed) Write(p []byte) (int, error) {
	if _, err := io.WriteString(d.to, disarm(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// disarm spells out every control character but the line end.
func disarm(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = table.Escape(lines[i])
	}
	return strings.Join(lines, "\n")
}
