package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/platformbundle/operator/internal/report/terminal"
)

// Display shows a scene as it changes.
type Display interface {
	// Show may be called as often as the caller likes. It writes only if there is something new to see.
	Show(scene Scene, now time.Time)
	// Finish leaves the last scene behind, in full. It may be the only call.
	Finish(scene Scene, now time.Time)
}

// FrameEvery is how often a Screen has to be shown a scene to keep its spinners turning.
const FrameEvery = 125 * time.Millisecond

var spinnerFrames = []string{"◐", "◓", "◑", "◒"}

const (
	hideCursor, showCursor    = "\x1b[?25l", "\x1b[?25h"
	saveCursor, restoreCursor = "\x1b7", "\x1b8"
	wrapOff, wrapOn           = "\x1b[?7l", "\x1b[?7h"
	eraseRow, eraseBelow      = "\x1b[2K", "\x1b[J"
)

// Screen redraws a tree in place, below what the terminal already shows.
//
// Between frames the cursor rests at the top of the tree. There it keeps its place when the window is resized, and keys
// that the terminal echoes do not scroll the tree away from the saved position.
type Screen struct {
	out   io.Writer
	size  func() (width, height int)
	color bool

	clocks        clocks
	frame         string
	width, height int
}

// NewScreen returns a Screen that asks for the terminal's size before each frame.
func NewScreen(out io.Writer, size func() (width, height int), color bool) *Screen {
	return &Screen{out: out, size: size, color: color, clocks: clocks{}}
}

// Show draws as much of the tree as the window has rows for.
func (s *Screen) Show(scene Scene, now time.Time) {
	width, height := s.size()
	rows := max(1, height-1)
	spinner := spinnerFrames[now.UnixMilli()/(2*FrameEvery).Milliseconds()%int64(len(spinnerFrames))]
	lines := s.draw(scene, now, width, everything, spinner)
	for level := briefNotes; len(lines) > rows && level <= activeComponents; level++ {
		lines = s.draw(scene, now, width, level, spinner)
	}
	if len(lines) > rows {
		more := line{{terminal.Faint, fmt.Sprintf("… %d more lines", len(lines)-rows+1)}}
		lines = append(lines[:rows-1], more)
	}
	frame := s.render(lines, width)
	if frame == s.frame && width == s.width && height == s.height {
		return
	}
	up := ""
	if len(lines) > 0 {
		up = fmt.Sprintf("\x1b[%dA", len(lines))
	}
	fmt.Fprint(s.out, s.home(width, height)+hideCursor+wrapOff+frame+eraseBelow+wrapOn+up+saveCursor)
	s.frame, s.width, s.height = frame, width, height
}

// Finish draws the whole tree, which may scroll, and puts the cursor below it.
func (s *Screen) Finish(scene Scene, now time.Time) {
	width, height := s.size()
	frame := s.render(s.draw(scene, now, width, everything, spinnerFrames[0]), width)
	if s.width == 0 {
		fmt.Fprint(s.out, strings.ReplaceAll(frame, eraseRow, ""))
		return
	}
	fmt.Fprint(s.out, s.home(width, height)+frame+eraseBelow+showCursor)
}

// home moves to the top of the last frame. A resize moves the text and the cursor, but not the saved position.
func (s *Screen) home(width, height int) string {
	if width == s.width && height == s.height {
		return restoreCursor
	}
	return "\r"
}

func (s *Screen) draw(scene Scene, now time.Time, width int, level detail, spinner string) []line {
	for _, b := range scene.Bundles {
		s.clocks.observe(b, now)
	}
	c := canvas{width: width, detail: level, now: now, spinner: spinner, clocks: s.clocks}
	c.scene(scene)
	return c.lines
}

func (s *Screen) render(lines []line, width int) string {
	var frame strings.Builder
	for _, l := range lines {
		frame.WriteString(eraseRow + l.render(width, s.color) + "\n")
	}
	return frame.String()
}
