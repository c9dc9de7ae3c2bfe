package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"golang.org/x/term"
)

// An Output is buffered data on stdout, and messages on stderr. Its first write error
// sticks.
type Output struct {
	// Hidden, if set, matches what messages must not show.
	Hidden *regexp.Regexp

	Terminal bool // whether a person is reading stdout
	colour   bool

	stdout, stderr *os.File
	buffer         *bufio.Writer
	heldFor        string // the file that stdout stands in for, if any

	progress  bool // whether a long run shows its progress
	lines     int
	shownAt   time.Time
	onDisplay bool
}

// NewOutput returns an Output.
func NewOutput(stdout, stderr *os.File) *Output {
	// Writes end at a line's end, and to a pipe stay within its atomic size, so that
	// parallel runs into one pipe do not cut each other's lines.
	o := &Output{stdout: stdout, stderr: stderr, buffer: bufio.NewWriterSize(stdout, 4096), shownAt: time.Now().Add(time.Second)}
	if info, err := stdout.Stat(); err == nil && info.Mode().IsRegular() {
		o.buffer, o.progress = bufio.NewWriterSize(stdout, 64<<10), term.IsTerminal(int(stderr.Fd()))
	}
	o.Terminal = term.IsTerminal(int(stdout.Fd()))
	o.colour = o.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return o
}

// A Colour is the code that starts a style of text on a terminal.
type Colour string

// The colours.
const (
	Bold   Colour = "\x1b[1m"
	Yellow Colour = "\x1b[33m"
	Cyan   Colour = "\x1b[36m"
)

// Paint returns s in a colour, if stdout may have one.
func (o *Output) Paint(c Colour, s string) string {
	if !o.colour {
		return s
	}
	return string(c) + s + "\x1b[0m"
}

// Write writes p without splitting it.
func (o *Output) Write(p []byte) (int, error) {
	if len(p) > o.buffer.Available() {
		_ = o.Flush() // the error sticks
	}
	if o.progress {
		o.lines += bytes.Count(p, []byte{'\n'})
	}
	return o.buffer.Write(p)
}

// Line writes p and a newline.
func (o *Output) Line(p []byte) error {
	_, err := o.Write(append(append(o.buffer.AvailableBuffer(), p...), '\n'))
	return err
}

// Printf writes formatted text. An error comes back from Flush.
func (o *Output) Printf(format string, args ...any) { _, _ = fmt.Fprintf(o, format, args...) }

// Flush writes what is buffered.
func (o *Output) Flush() error {
	if o.progress && time.Since(o.shownAt) > 200*time.Millisecond {
		o.shownAt, o.onDisplay = time.Now(), true
		_, _ = fmt.Fprintf(o.stderr, "\r%d lines", o.lines)
	}
	return o.buffer.Flush()
}

// Close flushes, and clears the progress.
func (o *Output) Close() error {
	o.progress = false
	o.clearProgress()
	return o.Flush()
}

func (o *Output) clearProgress() {
	if o.onDisplay {
		o.onDisplay = false
		_, _ = fmt.Fprintf(o.stderr, "\r%30s\r", "")
	}
}

// Warn writes a message to stderr, after the data that came before it.
func (o *Output) Warn(message string) {
	_ = o.Flush() // the error sticks
	o.clearProgress()
	if o.Hidden != nil {
		message = o.Hidden.ReplaceAllString(message, "[hidden]")
	}
	_, _ = fmt.Fprintf(o.stderr, "idmint: %s\n", Printable(message))
}

// Printable escapes what a terminal would act on, but for newlines and tabs.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// FlushBeforeReads returns r, changed so that output is not held back while it waits
// for input, as it would be behind "tail -f".
func (o *Output) FlushBeforeReads(r io.Reader) io.Reader { return flusher{o, r} }

type flusher struct {
	out *Output
	in  io.Reader
}

func (f flusher) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}

// IsClosedPipe reports whether err means that the reader has had enough.
func IsClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
