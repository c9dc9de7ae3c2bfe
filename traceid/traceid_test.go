package traceid_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/slogtest"

	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/traceid"
)

type generator func() (string, error)

func (g generator) Generate() (string, error) { return g() }

func always(id string, err error) generator { return func() (string, error) { return id, err } }

// serve returns the id that a request gets, having checked that it is the same everywhere.
func serve(t *testing.T, o *traceid.Options, name string, h http.Header) string {
	t.Helper()
	r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	r.Header = h
	sent := h.Clone()
	var id string
	traceid.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if id, _ = traceid.FromContext(r.Context()); !slices.Equal(r.Header.Values(name), []string{id}) {
			t.Errorf("the context has %q, and the request %q", id, r.Header.Values(name))
		}
	}), o).ServeHTTP(w, r)
	if w.Header().Get(name) != id || !slices.Equal(h.Values(name), sent.Values(name)) {
		t.Errorf("the context has %q, the response %q, and the caller's request %q", id, w.Header().Get(name), h)
	}
	return id
}

func TestIncomingHeader(t *testing.T) {
	o := &traceid.Options{Header: "x-request-id", Generator: always("minted", nil)}
	cases := map[string]bool{"": false, strings.Repeat("a", 128): true, strings.Repeat("a", 129): false}
	for c := range 256 {
		cases["a"+string([]byte{byte(c)})+"b"] = 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
			c == '-' || c == '_' || c == '.' || c == ':'
	}
	for value, kept := range cases {
		want := "minted"
		if kept {
			want = value
		}
		if got := serve(t, o, "X-Request-Id", http.Header{"X-Request-Id": {value, "second\n"}}); got != want {
			t.Errorf("%q became %q, want %q", value, got, want)
		}
	}
}

func TestTraceparent(t *testing.T) {
	const id, rest = "0123456789abcdef0123456789abcdef", "-00000000000000a1-01"
	o := &traceid.Options{Generator: always("minted", nil)}
	for parent, want := range map[string]string{
		"00-" + id + rest:                      id,
		"01-" + id + rest + "-more":            id,
		"00-" + id + rest + "-more":            "minted",
		"01-" + id + rest + "0":                "minted",
		"ff-" + id + rest:                      "minted",
		"00_" + id + rest:                      "minted",
		"00-" + strings.ToUpper(id) + rest:     "minted",
		"00-" + strings.Repeat("0", 32) + rest: "minted",
		"00-" + id + "-0000000000000000-01":    "minted",
		"00-" + id + "-00000000000000a1-0g":    "minted",
		"00-" + id:                             "minted",
	} {
		if got := serve(t, o, "X-Trace-Id", http.Header{"Traceparent": {parent}, "X-Trace-Id": {"not sound"}}); got != want {
			t.Errorf("%q gave %q, want %q", parent, got, want)
		}
	}
	if got := serve(t, o, "X-Trace-Id", http.Header{"Traceparent": {"00-" + id + rest}, "X-Trace-Id": {"own"}}); got != "own" {
		t.Errorf("with both headers, the id is %q", got)
	}
}

func TestLUSTIDByDefaultAndOnFailure(t *testing.T) {
	for _, o := range []*traceid.Options{nil, {Generator: always("x", errors.New("down"))}, {Generator: always("a b", nil)}} {
		if _, err := lustid.Parse(serve(t, o, "X-Trace-Id", nil)); err != nil {
			t.Error(err)
		}
	}
}

type roundTripper func(*http.Request)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) {
	f(r)
	return nil, http.ErrNotSupported
}

func TestTransport(t *testing.T) {
	for _, c := range []struct{ inContext, inHeader, want string }{
		{"abc", "", "abc"}, {"abc", "own", "own"}, {"", "", ""}, {"a\nb", "", ""},
	} {
		r := httptest.NewRequestWithContext(traceid.NewContext(t.Context(), c.inContext), http.MethodGet, "/", nil)
		r.Header.Set("X-Id", c.inHeader)
		got := "not sent"
		transport := traceid.Transport(roundTripper(func(r *http.Request) { got = r.Header.Get("X-Id") }), &traceid.Options{Header: "X-Id"})
		_, err := transport.RoundTrip(r) //nolint:bodyclose // There is no response.
		if got != c.want || r.Header.Get("X-Id") != c.inHeader || !errors.Is(err, http.ErrNotSupported) {
			t.Errorf("%+v: sent %q, left %q, and returned %v", c, got, r.Header.Get("X-Id"), err)
		}
	}
}

func TestLogHandlerKeepsSlogsRules(t *testing.T) {
	var out bytes.Buffer
	slogtest.Run(t, func(*testing.T) slog.Handler {
		out.Reset()
		return traceid.LogHandler(slog.NewJSONHandler(&out, nil))
	}, func(t *testing.T) (record map[string]any) {
		if err := json.Unmarshal(out.Bytes(), &record); err != nil {
			t.Fatal(err)
		}
		return record
	})
}

func Example() {
	noTime := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}
	logger := slog.New(traceid.LogHandler(slog.NewTextHandler(os.Stdout, noTime))).With("app", "shop")

	handler := traceid.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		logger.InfoContext(r.Context(), "hello")
		logger.WithGroup("db").With("table", "orders").InfoContext(r.Context(), "query", "rows", 3)
	}), nil)

	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("X-Trace-Id", "00e3f1a2b4c5d6e7")
	handler.ServeHTTP(httptest.NewRecorder(), r)
	// Output:
	// level=INFO msg=hello app=shop trace_id=00e3f1a2b4c5d6e7
	// level=INFO msg=query app=shop trace_id=00e3f1a2b4c5d6e7 db.table=orders db.rows=3
}
