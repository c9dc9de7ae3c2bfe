// Package cli holds what every subcommand needs: its streams, usage errors and
// flag types. It knows nothing about ids.
package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/input"
)

// An Env is what one run of the command reads and writes.
type Env struct {
	In  io.Reader
	Out *Output
	Now time.Time // fixed, so that "now" and "-2h" mean the same on every line

	failed bool
}

// ReportBad reports err and lets the run go on. The exit status will be 1.
func (e *Env) ReportBad(err error) {
	e.failed = true
	e.Out.Warn(err.Error())
}

// Failed reports whether ReportBad was called.
func (e *Env) Failed() bool { return e.failed }

// TimeFlag parses s, the value of the named flag, as a time.
func (e *Env) TimeFlag(name, s string) (time.Time, error) {
	t, err := input.ParseTime(input.Clean(s), e.Now)
	if err != nil {
		return t, Usagef("--%s: %w", name, err)
	}
	return t, nil
}

// ErrInterrupted ends a run with exit status 130, and no message.
var ErrInterrupted = errors.New("interrupted")

type usageError struct{ error }

// Usagef returns an error for which the exit status is 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether err comes from Usagef.
func IsUsage(err error) bool { return errors.As(err, &usageError{}) }
