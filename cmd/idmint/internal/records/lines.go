package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/internal/codec"
)

// A list is a Filter at work on arguments, or on one value a line.
type list struct {
	*Filter
	env     *cli.Env
	convert Convert
	place   string // what is counted

	started    bool // whether a line was not blank
	readAValue bool
	result     []byte
}

func (f *Filter) runLines(env *cli.Env, text io.Reader) error {
	l := &list{Filter: f, env: env, convert: f.NewConvert(0), place: "line"}
	for lines, previous := newLineReader(text, bufferSize), ""; ; {
		line, _, err := lines.next()
		switch {
		case errors.Is(err, io.EOF) && f.NeedsValue && lines.number == 0:
			return errors.New("the input is empty, as it is when the query that makes it fails")
		case errors.Is(err, io.EOF):
			return nil
		case !l.readAValue && isDrawn(previous, line):
			return errDrawn
		case err == nil:
			previous, err = line, l.value(lines.number, line)
		}
		if err != nil {
			return err
		}
	}
}

func (l *list) value(number int, line string) (err error) {
	value, first := clean(line), !l.started
	switch l.started = l.started || value != ""; {
	case value == "" && l.NeedsValue:
		err = errNoValue
	case value == "", isRowCount(value), first && l.skipFirst:
		return l.writeInstead(l.env, value, nil)
	case first && isName(value) && !l.IsValue(value):
		err = fmt.Errorf("%s looks like a header; skip it with --header", codec.Quote(value))
	default:
		if l.result, err = l.convert(l.result[:0], value); err == nil {
			l.readAValue = true
			return l.env.Out.Line(l.result)
		}
		if strings.ContainsAny(value, separators) {
			err = fmt.Errorf("%w; if the line has several columns, choose one with --column", err)
		}
		err = explain(value, err)
	}
	if err := reportBad(l.env, fmt.Sprint(l.place, " ", number), err, ""); err != nil {
		return err
	}
	return l.writeInstead(l.env, value, err)
}
