package traceid

import (
	"context"
	"log"
	"log/slog"
	"reflect"
)

// builtinType is the type of the handler that slog starts with. It is nil if another
// package's init has replaced that handler, which points package log at the new one.
var builtinType = func() reflect.Type {
	h := slog.Default().Handler()
	if reflect.TypeOf(log.Writer()) == reflect.TypeOf(slog.NewLogLogger(h, 0).Writer()) {
		return nil
	}
	return reflect.TypeOf(h)
}()

// A builtinGuard stands in for slog's built-in handler, which writes through package log.
// Once a LogHandler around that handler is slog's default, package log writes through the
// LogHandler in turn, and the two would wait for each other. The guard then writes to
// package log's former output by itself.
type builtinGuard struct{ builtin, direct slog.Handler }

func guardBuiltin(h slog.Handler) slog.Handler {
	if reflect.TypeOf(h) != builtinType {
		return h
	}
	return builtinGuard{h, slog.NewTextHandler(log.Writer(), nil)}
}

func (g builtinGuard) Enabled(ctx context.Context, level slog.Level) bool {
	return g.builtin.Enabled(ctx, level)
}

func (g builtinGuard) Handle(ctx context.Context, r slog.Record) error {
	if h, ok := slog.Default().Handler().(logHandler); ok {
		if _, loops := h.next.(builtinGuard); loops {
			return g.direct.Handle(ctx, r)
		}
	}
	return g.builtin.Handle(ctx, r)
}

func (g builtinGuard) WithAttrs(attrs []slog.Attr) slog.Handler {
	return builtinGuard{g.builtin.WithAttrs(attrs), g.direct.WithAttrs(attrs)}
}

func (g builtinGuard) WithGroup(name string) slog.Handler {
	return builtinGuard{g.builtin.WithGroup(name), g.direct.WithGroup(name)}
}
