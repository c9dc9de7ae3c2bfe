package traceid

import (
	"context"
	"log/slog"
	"slices"
)

// LogHandler adds the id in a record's context to the record, as "trace_id",
// outside any group. Log with the methods that take a context, such as
// [slog.Logger.InfoContext].
func LogHandler(next slog.Handler) slog.Handler {
	return logHandler{next: next, ungrouped: next}
}

type logHandler struct {
	next slog.Handler

	// An attribute added to a record would land in the innermost group. So the id
	// is added to ungrouped, and the steps that lead from there to next are redone.
	ungrouped slog.Handler
	steps     []func(slog.Handler) slog.Handler
}

func (h logHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h logHandler) Handle(ctx context.Context, r slog.Record) error {
	id, ok := FromContext(ctx)
	if !ok {
		return h.next.Handle(ctx, r)
	}
	attr := slog.String("trace_id", id)
	if len(h.steps) == 0 {
		r = r.Clone()
		r.AddAttrs(attr)
		return h.next.Handle(ctx, r)
	}
	next := h.ungrouped.WithAttrs([]slog.Attr{attr})
	for _, step := range h.steps {
		next = step(next)
	}
	return next.Handle(ctx, r)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	if len(h.steps) == 0 {
		return LogHandler(h.next.WithAttrs(attrs))
	}
	return h.then(func(next slog.Handler) slog.Handler { return next.WithAttrs(slices.Clone(attrs)) })
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return h.then(func(next slog.Handler) slog.Handler { return next.WithGroup(name) })
}

func (h logHandler) then(step func(slog.Handler) slog.Handler) slog.Handler {
	return logHandler{step(h.next), h.ungrouped, append(slices.Clip(h.steps), step)}
}
