package input

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/codec"
)

var (
	calendar = regexp.MustCompile(`^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ] *(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d){0,2})?(?: UTC)?)?$`)
	unix     = regexp.MustCompile(`^(\d+)(?:\.(\d{1,9}))?$`)
	relative = regexp.MustCompile(`^([+-])(?:(\d{1,5})d)?([\d.]+[a-zµ].*)?$`)
	dayFirst = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d{2,4}\b`)
)

// ParseTime reads a time, in UTC unless it has a zone.
func ParseTime(s string, now time.Time) (time.Time, error) {
	t, err := parseTime(s, now)
	if err != nil {
		return t, Explain(s, fmt.Errorf("the time %s %w", codec.Quote(s), err))
	}
	return t.UTC(), nil
}

func parseTime(s string, now time.Time) (time.Time, error) {
	if m := calendar.FindStringSubmatch(strings.ToUpper(s)); m != nil {
		return parseCalendar(m)
	}
	if m := unix.FindStringSubmatch(s); m != nil {
		return parseUnix(m[1], m[2])
	}
	if m := relative.FindStringSubmatch(s); m != nil && m[2]+m[3] != "" {
		return parseRelative(m[1], m[2], m[3], now)
	}
	switch {
	case strings.EqualFold(s, "now"):
		return now, nil
	case dayFirst.MatchString(s):
		return time.Time{}, errors.New("is ambiguous, since day and month may come in either order; write YYYY-MM-DD")
	}
	return time.Time{}, errors.New("is in no known form; want one like 2026-03-28, 2026-03-28T14:23:01+02:00, 1774707781, now or -2h")
}

func parseCalendar(m []string) (time.Time, error) {
	clock, seconds, zone := cmp.Or(m[4], "00:00"), cmp.Or(m[5], ":00"), "+000000"
	if offset := strings.ReplaceAll(m[6], ":", ""); strings.ContainsAny(offset, "+-") {
		zone = offset + zone[len(offset):]
	}
	t, err := time.Parse("2006-01-02 15:04:05 -070000", m[1]+"-"+m[2]+"-"+m[3]+" "+clock+seconds+" "+zone)
	if cause := (*time.ParseError)(nil); errors.As(err, &cause) {
		return t, fmt.Errorf("does not exist%s", cause.Message)
	}
	return t, err
}

// parseUnix tells seconds from milliseconds by their number of digits. Either reading
// then lies between 1973 and 2286, and a date such as 20260328 is neither.
func parseUnix(whole, fraction string) (time.Time, error) {
	n, _ := strconv.ParseInt(whole, 10, 64) // every length that is used fits
	billionths, _ := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
	switch digits := len(whole); {
	case digits == 9, digits == 10, whole == "0":
		return time.Unix(n, billionths), nil
	case digits == 12, digits == 13:
		return time.UnixMilli(n).Add(time.Duration(billionths / 1000)), nil
	}
	return time.Time{}, errors.New("is ambiguous; want Unix seconds (9 or 10 digits), milliseconds (12 or 13) or YYYY-MM-DD")
}

func parseRelative(sign, days, rest string, now time.Time) (time.Time, error) {
	d, err := time.ParseDuration(sign + cmp.Or(rest, "0"))
	if err != nil {
		return time.Time{}, errors.New("has no known unit; want d, h, m, s or ms")
	}
	n, _ := strconv.Atoi(sign + cmp.Or(days, "0")) // at most five digits
	return now.UTC().AddDate(0, 0, n).Add(d), nil
}
