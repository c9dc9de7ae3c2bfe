package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/finder"
	"github.com/idmint/idmint/cmd/idmint/internal/input"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/cmd/idmint/internal/view"
	"github.com/idmint/idmint/internal/codec"
)

// maxTextLine is the size in bytes of the longest line that is searched, without its end.
const maxTextLine = 1 << 20

// A search is one run of find.
type search struct {
	env          *cli.Env
	finder       *finder.Finder
	only, asJSON bool
	colour       bool
	span         *timeSpan // nil for all ids

	line int
	out  []byte
}

func findCommand(env *cli.Env) *cobra.Command {
	var (
		s            = search{env: env}
		flags        reading.Several
		since, until string
	)
	cmd := &cobra.Command{
		Use:   "find [TEXT…]",
		Short: "Find ids in logs, links and other text",
		Long: `Copy text, and add the kind and time after each id in it. Without arguments, read
standard input.

UUIDs, typed ids, TypeIDs, ULIDs, KSUIDs, xids and ObjectIDs are found anywhere. A LUSTID
or a Base62 id looks like other text, so it must follow a key such as id or user_id, be
part of a path, or stand alone on its line. An integer is found in a link to Twitter or
Discord.

With --as, only the named kinds are found. They then need no key, and a 64-bit kind is
found as an integer too.`,
		Example: `  kubectl logs orders | idmint find
  idmint find 'https://x.com/someone/status/1541815603606036480'
  idmint find --as lustid --since -2h < app.log
  idmint find --only < dump.json | sort -u`,
		RunE: func(cmd *cobra.Command, args []string) error {
			table, named, err := flags.Resolve(cmd)
			if err != nil {
				return err
			}
			if s.span, err = parseSpan(env, cmd, since, until); err != nil {
				return err
			}
			s.finder, s.colour = finder.New(table, named, time.Now), env.Out.Colour()
			if len(args) == 0 {
				return s.read(env.Out.FlushBeforeReads(env.In))
			}
			for _, arg := range args {
				if err := s.read(strings.NewReader(arg + "\n")); err != nil {
					return err
				}
				if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
					env.Out.Warn(codec.Quote(arg) + " was searched as text; to search that file, put < before its name")
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&s.only, "only", false, "write only the ids, one a line")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "write one JSON object for each id")
	cmd.Flags().StringVar(&since, "since", "", "keep the lines with an id from this `time` or later")
	cmd.Flags().StringVar(&until, "until", "", "keep the lines with an id from this `time` or earlier")
	cmd.MarkFlagsMutuallyExclusive("only", "json")
	flags.AddFlags(cmd)
	return cmd
}

func (s *search) copiesLines() bool { return !s.only && !s.asJSON }

func (s *search) read(r io.Reader) error {
	in := bufio.NewReaderSize(input.Decode(r), maxTextLine+len("\r\n"))
	for inLongLine := false; ; {
		piece, err := in.ReadSlice('\n')
		unfinished := errors.Is(err, bufio.ErrBufferFull)
		if !inLongLine && len(piece) > 0 {
			s.line++
			if inLongLine = unfinished; inLongLine {
				s.env.Out.Warn(fmt.Sprintf("line %d is over 1 MB long, and was not searched", s.line))
			}
		}
		s.out = s.out[:0]
		if !inLongLine {
			s.search(string(piece))
		} else if s.copiesLines() {
			s.out = append(s.out, piece...)
		}
		if _, failure := s.env.Out.Write(s.out); failure != nil {
			return failure
		}
		if inLongLine = unfinished; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !unfinished {
			return err
		}
	}
}

// search puts the output for a line in s.out.
func (s *search) search(line string) {
	matches := s.finder.Find(line)
	if s.copiesLines() {
		if s.span == nil || slices.ContainsFunc(matches, s.span.has) {
			s.annotate(line, matches)
		}
		return
	}
	counted, column := 0, 1
	for _, m := range matches {
		switch id := line[m.Start:m.End]; {
		case s.span != nil && !s.span.has(m):
		case s.only:
			s.out = append(append(s.out, id...), '\n')
		default:
			counted, column = m.Start, column+utf8.RuneCountInString(strings.TrimPrefix(line[counted:m.Start], "\ufeff"))
			s.out = append(appendMatch(s.out, s.line, column, id, m.Readings), '\n')
		}
	}
}

func (s *search) annotate(line string, matches []finder.Match) {
	on, off := " ", ""
	if s.colour {
		on, off = " "+view.Cyan, view.Plain
	}
	copied := 0
	for _, m := range matches {
		s.out = append(append(s.out, line[copied:m.End]...), on...)
		s.out, copied = append(view.AppendNote(s.out, m.Readings), off...), m.End
	}
	s.out = append(s.out, line[copied:]...)
}

func appendMatch(b []byte, line, column int, id string, readings []reading.Reading) []byte {
	o := view.NewObject(b)
	o.Int("line", line)
	o.Int("column", column)
	o.String("id", id)
	kind, at, _ := view.Summary(readings)
	if o.String("kind", kind); at != "" {
		o.String("time", at)
	}
	o.Readings(readings, time.Now())
	return o.End()
}

// A timeSpan includes both its ends. A nil end is open.
type timeSpan struct{ since, until *time.Time }

func parseSpan(env *cli.Env, cmd *cobra.Command, since, until string) (*timeSpan, error) {
	end := func(flag, value string) (*time.Time, error) {
		if !cmd.Flags().Changed(flag) {
			return nil, nil
		}
		t, err := env.TimeFlag(flag, value)
		return &t, err
	}
	first, err1 := end("since", since)
	last, err2 := end("until", until)
	switch err := cmp.Or(err1, err2); {
	case err != nil, first == nil && last == nil:
		return nil, err
	case first != nil && last != nil && last.Before(*first):
		return nil, cli.Usagef("--since, %s, is after --until, %s", first.Format(time.RFC3339Nano), last.Format(time.RFC3339Nano))
	}
	return &timeSpan{first, last}, nil
}

// has reports whether the tick of one of the id's readings overlaps the span.
func (s *timeSpan) has(m finder.Match) bool {
	return slices.ContainsFunc(m.Readings, func(r reading.Reading) bool {
		start, ok := r.Time()
		end := start
		if grid := r.Kind.Grid; grid != nil {
			end = start.Add(grid.Tick - 1)
		}
		return ok && (s.since == nil || !end.Before(*s.since)) && (s.until == nil || !start.After(*s.until))
	})
}
