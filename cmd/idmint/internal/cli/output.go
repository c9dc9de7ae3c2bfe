package cli

import (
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

	stdout, stderr *os.File
	held           *heldFile

	buf   []byte
	limit int
	err   error

	progress  bool // whether a long run shows its progress
	lines     int
	shownAt   time.Time
	onDisplay bool
}

// NewOutput returns an Output.
func NewOutput(stdout, stderr *os.File) *Output {
	// Writes end at a line's end, and to a pipe stay within its atomic size, so that
	// parallel runs into one pipe do not cut each other's lines.
	o := &Output{stdout: stdout, stderr: stderr, limit: 4096, shownAt: time.Now().Add(time.Second)}
	if info, err := stdout.Stat(); err == nil && info.Mode().IsRegular() {
		o.limit, o.progress = 64<<10, isTerminal(stderr)
	}
	return o
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Terminal reports whether a person is reading stdout.
func (o *Output) Terminal() bool { return isTerminal(o.stdout) }

// Colour reports whether stdout may have colour.
func (o *Output) Colour() bool {
	return o.Terminal() && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Write writes p without splitting it.
func (o *Output) Write(p []byte) (int, error) {
	if err := o.makeRoom(len(p)); err != nil {
		return 0, err
	}
	o.buf = append(o.buf, p...)
	return len(p), nil
}

// Line writes p and a newline.
func (o *Output) Line(p []byte) error {
	if err := o.makeRoom(len(p) + 1); err != nil {
		return err
	}
	o.buf = append(append(o.buf, p...), '\n')
	return nil
}

// Printf writes formatted text. An error comes back from Flush.
func (o *Output) Printf(format string, args ...any) { _, _ = fmt.Fprintf(o, format, args...) }

func (o *Output) makeRoom(n int) error {
	if len(o.buf)+n > o.limit {
		return o.Flush()
	}
	return o.err
}

// Flush writes what is buffered.
func (o *Output) Flush() error {
	if o.err == nil && len(o.buf) > 0 {
		_, o.err = o.stdout.Write(o.buf)
		if o.progress {
			o.lines += bytes.Count(o.buf, []byte{'\n'})
		}
		o.buf = o.buf[:0]
	}
	if o.progress && time.Since(o.shownAt) > 200*time.Millisecond {
		o.shownAt, o.onDisplay = time.Now(), true
		_, _ = fmt.Fprintf(o.stderr, "\r%d lines", o.lines)
	}
	return o.err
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
