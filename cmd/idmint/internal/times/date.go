package times

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The parts of a date, in upper case.
const (
	weekday   = `(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? )?`
	year      = `(?P<year>\d{4})`
	shortYear = `(?P<year>\d{4}|\d\d)`
	monthName = `(?P<month>[A-Z]{3,9})\.?`
	day       = `(?P<day>\d\d?)(?:ST|ND|RD|TH|\.)?`
	clock     = `(?P<hour>\d\d?):(?P<minute>\d\d)(?P<seconds>:\d\d(?:[.,]\d+)?)?(?: ?(?P<half>[AP])\.?M\.?)?`
	zoneName  = `(?: (?P<abbreviation>[A-Z]{3,5}))?`
	offset    = `(?: ?(?P<offset>Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d){0,2}))?`
	timeOfDay = `(?:(?:T ?|,? |:| AT )` + clock + offset + zoneName + `)?`
)

var dateForms = compileLater(
	year+`[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)`+timeOfDay,          // 2026-03-28
	weekday+day+`[-/ ]?`+monthName+`(?:[-/]|,? )?`+shortYear+timeOfDay, // 28 Mar 2026
	weekday+monthName+`[-/ ]`+day+`(?:[-/]|,? )`+shortYear+timeOfDay,   // March 28, 2026
	year+`[-/ ]`+monthName+`[-/ ]`+day+timeOfDay,                       // 2026-Mar-28
	weekday+monthName+` `+day+` `+clock+zoneName+` `+year+offset,       // as date and git write it
	`(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.]`+shortYear+timeOfDay,  // 28/03/2026
)

func compileLater(patterns ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, p := range patterns {
			all = append(all, regexp.MustCompile("^"+p+"$"))
		}
		return all
	})
}

// date reads a date, with or without a time of day, if it can mean only one thing.
func (p *Parser) date(s string, now time.Time) (time.Time, error) {
	s = strings.Join(strings.Fields(strings.ToUpper(s)), " ")
	for _, form := range dateForms() {
		if m := form.FindStringSubmatch(s); m != nil {
			return p.dateOf(now, func(part string) string {
				if i := form.SubexpIndex(part); i >= 0 {
					return m[i]
				}
				return ""
			})
		}
	}
	return time.Time{}, errNoForm
}

func (p *Parser) dateOf(now time.Time, part func(name string) string) (t time.Time, err error) {
	year, month, day := part("year"), part("month"), part("day")
	if len(year) == 2 {
		if p.Order == "" {
			return t, errors.New("is ambiguous, since its year has two digits; give --date-order")
		}
		if p.Order == YMD {
			year, day = cmp.Or(part("either"), day), year
			month = cmp.Or(month, part("other"))
		}
		year = withCentury(year, now)
	}
	if month == "" {
		month, day, err = p.monthAndDay(part("either"), part("other"))
	} else if month[0] > '9' {
		month, err = monthNumber(month)
	}
	if err != nil {
		return t, err
	}
	layout, half := "2006 1 2 15:04:05 -070000", ""
	if part("half") != "" {
		layout, half = "2006 1 2 3:04:05PM -070000", part("half")+"M"
	}
	offset := strings.ReplaceAll(strings.TrimLeft(part("offset"), "ZUTCGM"), ":", "")
	t, err = time.Parse(layout, year+" "+month+" "+day+" "+
		cmp.Or(part("hour"), "00")+":"+cmp.Or(part("minute"), "00")+cmp.Or(part("seconds"), ":00")+half+" "+
		offset+"+000000"[len(offset):])
	if cause := (*time.ParseError)(nil); errors.As(err, &cause) {
		return t, fmt.Errorf("does not exist%s", cause.Message)
	}
	if name := part("abbreviation"); part("offset") == "" && name != "UTC" && name != "GMT" {
		return p.inZone(t, name)
	}
	return t, err
}

// withCentury returns the latest year with the given last digits, up to next year.
func withCentury(digits string, now time.Time) string {
	n, _ := strconv.Atoi(digits) // it has one or two
	return strconv.Itoa(now.Year() + 1 - (now.Year()+1-n)%100)
}

// monthAndDay tells which of two numbers is the month.
func (p *Parser) monthAndDay(first, second string) (month, day string, err error) {
	a, _ := strconv.Atoi(first) // each has one or two digits
	b, _ := strconv.Atoi(second)
	switch {
	case p.Order == DMY, p.Order != MDY && a > 12:
		return second, first, nil
	case p.Order == MDY, b > 12, a == b:
		return first, second, nil
	}
	return "", "", errors.New("is ambiguous, since day and month may come in either order; give --date-order mdy or dmy")
}

// monthNumber reads an English month's name, or at least its first three letters.
func monthNumber(name string) (string, error) {
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToUpper(m.String()), name) {
			return strconv.Itoa(int(m)), nil
		}
	}
	return "", errors.New("names no month in English; write YYYY-MM-DD")
}
