//go:build unix

package libraries

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/idmint/idmint/integration/libraries/ids"
	"github.com/idmint/idmint/traceid"
)

// bound is what a handler found in a request.
type bound[T key] struct {
	Path, Query, Body T
	List              []T
}

// wantBinding sends requests to "/{id}?q=&list=&list=", with an id in the JSON body too.
func (s sample[T]) wantBinding(h http.Handler, got *bound[T]) {
	send := func(path, query string) error {
		target := fmt.Sprintf("/%s?%s&list=%v&list=%v", path, query, s.ids[0], s.ids[1])
		r, w := httptest.NewRequest(http.MethodPost, target, strings.NewReader(fmt.Sprintf(`{"body": %q}`, s.ids[0]))), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/json")
		if h.ServeHTTP(w, r); w.Code >= http.StatusBadRequest {
			return fmt.Errorf("status %d: %s", w.Code, w.Body)
		}
		return nil
	}
	for _, id := range s.ids {
		ok(send(id.String(), "q="+id.String()))
		same("the request", *got, bound[T]{id, id, s.ids[0], s.ids[:2]})
	}
	good := s.ids[1].String()
	for _, bad := range [][2]string{{"-5", "q=" + good}, {good, "q=-5"}, {good + "~", "q=" + good}, {good, "absent"}, {good, "q="}} {
		refused := send(bad[0], bad[1]) != nil
		if !refused { // an id that cannot be stored fails later, with an error
			get(got.Path.Value())
			get(got.Query.Value())
		}
		same(fmt.Sprint(bad, " is refused"), refused, true)
	}
}

func (s sample[T]) gin(trial) {
	gin.SetMode(gin.ReleaseMode)
	router, got := gin.New(), new(bound[T])
	router.POST("/:id", func(c *gin.Context) {
		var (
			path struct {
				ID T `uri:"id"`
			}
			query struct {
				Q    T   `form:"q" binding:"required"`
				List []T `form:"list"`
			}
			body struct{ Body T }
		)
		if err := errors.Join(c.ShouldBindUri(&path), c.ShouldBindQuery(&query), c.ShouldBindJSON(&body)); err != nil {
			c.String(http.StatusBadRequest, "%v", err)
		}
		*got = bound[T]{path.ID, query.Q, body.Body, query.List}
	})
	s.wantBinding(router, got)
}

func (s sample[T]) echo(trial) {
	router, got := echo.New(), new(bound[T])
	router.POST("/:id", func(c echo.Context) error {
		var in struct {
			ID   T   `param:"id"`
			Q    T   `query:"q"`
			List []T `query:"list"`
			Body T
		}
		err := errors.Join(c.Bind(&in), new(echo.DefaultBinder).BindQueryParams(c, &in))
		*got = bound[T]{in.ID, in.Q, in.Body, in.List}
		if err != nil || in.Q == *new(T) { // echo has no "required"
			return echo.NewHTTPError(http.StatusBadRequest, fmt.Sprint(err))
		}
		return nil
	})
	s.wantBinding(router, got)
}

// A Param makes huma read a parameter as the id's text.
type Param[T any] struct{ ID T }

func (p *Param[T]) UnmarshalText(b []byte) error {
	return any(&p.ID).(encoding.TextUnmarshaler).UnmarshalText(b)
}

// humaHandler declares its parameters as the type P.
func humaHandler[T key, P any](got *bound[T], idOf func(P) T) http.Handler {
	mux := http.NewServeMux()
	huma.Post(humago.New(mux, huma.DefaultConfig("test", "1")), "/{id}", func(_ context.Context, in *struct {
		ID   P   `path:"id"`
		Q    P   `query:"q" required:"true"`
		List []P `query:"list,explode"`
		Body struct {
			Body T `json:"body"`
		}
	}) (*struct{}, error) {
		*got = bound[T]{Path: idOf(in.ID), Query: idOf(in.Q), Body: in.Body.Body}
		for _, p := range in.List {
			got.List = append(got.List, idOf(p))
		}
		return nil, nil
	})
	return mux
}

func (s sample[T]) huma(t trial) {
	got := new(bound[T])
	if t.recipe {
		s.wantBinding(humaHandler(got, func(p Param[T]) T { return p.ID }), got)
	} else {
		s.wantBinding(humaHandler(got, func(id T) T { return id }), got)
	}
}

// huma sets a masked id's string without calling a method.
func TestHumaAnswers422(t *testing.T) {
	status := func(h http.Handler, path string) int {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w.Code
	}
	mux := http.NewServeMux()
	huma.Get(humago.New(mux, huma.DefaultConfig("test", "1")), "/{id}", func(_ context.Context, in *struct {
		ID Param[ids.MaskedUserID] `path:"id"`
	}) (*struct{}, error) {
		return nil, in.ID.ID.Validate()
	})
	good := ids.MaskedUserIDs[0].String()
	for path, want := range map[string]int{good: 204, "7": 422, "ord" + good[3:]: 422, "usr_0000000000000000000000": 422} {
		if got := status(mux, "/"+path); got != want {
			t.Errorf("%s gives %d, want %d", path, got, want)
		}
	}
}

// withSpanID makes the id of the request's span its trace id.
func withSpanID(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if span := trace.SpanContextFromContext(r.Context()); span.HasTraceID() {
			outer := r
			r = r.WithContext(traceid.NewContext(r.Context(), span.TraceID().String()))
			defer func() { outer.Pattern = r.Pattern }() // otelhttp names the span after it
		}
		next.ServeHTTP(w, r)
	})
}

func TestOpenTelemetry(t *testing.T) {
	spans, mux := tracetest.NewSpanRecorder(), http.NewServeMux()
	mux.Handle("GET /users/{id}", http.NotFoundHandler())
	provider := otelhttp.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))

	handler := otelhttp.NewHandler(withSpanID(traceid.Middleware(mux, nil)), "api", provider)

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/users/7", nil))
	if span := spans.Ended()[0]; w.Header().Get("X-Trace-Id") != span.SpanContext().TraceID().String() || span.Name() != "GET /users/{id}" {
		t.Errorf("the span %q has the id %v, and the response %v", span.Name(), span.SpanContext().TraceID(), w.Header())
	}
}
