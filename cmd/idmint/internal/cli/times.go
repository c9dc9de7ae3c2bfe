package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // for hosts and containers that have no zones

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/times"
)

// AboutTimes is the help text on times.
const AboutTimes = `A time is written like one of these:
  2026-03-28T14:23:01Z     2026-03-28 14:23:01.234+00     2026-03-28
  28 Mar 2026              March 28, 2026 2:23 PM         28/03/2026
  1774707781 (seconds)     1774707781234 (milliseconds)   20260328142301
  now                      -2h                            -1d12h
It is in UTC, unless it has an offset or you give --zone. A time that could mean two
things, such as 03/04/2026, 28/03/26 or 202603281423, is refused until you give
--date-order or --unix. A year of two digits is the latest such year, up to next year.`

// AddTimeFlags adds the flags that say how e.Times reads times.
func (e *Env) AddTimeFlags(cmd *cobra.Command) {
	ChoiceFlag(cmd, &e.Times.Order, "date-order", "the order of month, day and year, where a date leaves it open", times.MDY, times.DMY, times.YMD)
	ChoiceFlag(cmd, &e.Times.Unix, "unix", "read a number as a Unix time in this unit", "s", "ms", "us", "ns")
	ChoiceFlag(cmd, &e.Times.ClockChange, "clock-change", "which instant is meant by a time that --zone skipped or had twice", "earlier", "later")
	cmd.Flags().Func("zone", "the `zone` of times that have no offset, such as America/New_York or +05:30 (default UTC)", func(s string) (err error) {
		if t, err := time.Parse("-07:00", s); err == nil {
			_, offset := t.Zone()
			e.Times.Zone = time.FixedZone(s, offset)
			return nil
		}
		if e.Times.Zone, err = time.LoadLocation(s); err != nil || s == "" {
			return errors.New("want a name such as America/New_York, or an offset such as +05:30")
		}
		return nil
	})
}

// TimeFlag reads the named flag as a time.
func (e *Env) TimeFlag(cmd *cobra.Command, name string) (time.Time, error) {
	t, err := e.Times.Parse(strings.Trim(cmd.Flag(name).Value.String(), " \t\r\n\"'"), e.Now)
	if err != nil {
		return t, Usagef("--%s: %w", name, err)
	}
	return t, nil
}

// SpanFlags reads two flags as the ends of a span of time.
func (e *Env) SpanFlags(cmd *cobra.Command, from, to string) (start, end time.Time, err error) {
	start, errStart := e.TimeFlag(cmd, from)
	if end, err = e.TimeFlag(cmd, to); err == nil && end.Before(start) {
		err = Usagef("--%s, %s, is after --%s, %s", from, start.Format(time.RFC3339Nano), to, end.Format(time.RFC3339Nano))
	}
	return start, end, cmp.Or(errStart, err)
}
