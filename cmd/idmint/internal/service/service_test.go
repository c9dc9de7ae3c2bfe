package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/filestore"
	"github.com/idmint/idmint/internal/idtest"
)

// A fixture is a service of Snowflakes or LUSTIDs, whose store can go down.
type fixture struct {
	Service
	fleet.Store
	down atomic.Bool
}

func (f *fixture) CompareAndSwap(ctx context.Context, namespace, key, old, value string) (bool, error) {
	if f.down.Load() {
		return false, errors.New("db.internal is down")
	}
	return f.Store.CompareAndSwap(ctx, namespace, key, old, value)
}

func newFixture(t *testing.T, kind string, o fleet.Options) *fixture {
	f := &fixture{Store: idtest.Must(filestore.Open(t.TempDir()))}
	f.Namespace, f.Logger, f.Target.Kind = "orders", slog.New(slog.DiscardHandler), idtest.Must(kinds.Lookup(kinds.Default(), kind, nil))
	o.Create, o.Logger = true, f.Logger
	joining := leases.Fleet{Store: &leases.Store{Records: f}, Kind: f.Target.Kind.Library.Kind, Namespace: f.Namespace, Options: &o}
	f.Generator = idtest.Must(joining.Join(t.Context()))
	t.Cleanup(func() { _ = f.Generator.Close() }) // which fails if the store is down
	return f
}

// ask sends a request such as "POST /v1/ids", with headers such as "Accept: text/plain".
func (f *fixture) ask(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	if r.Host = cmp.Or(r.Header.Get("Host"), "localhost:7410"); r.Header.Get("Transfer-Encoding") != "" {
		r.ContentLength = -1
	}
	f.handler().ServeHTTP(w, r)
	return w
}

// An exchange is a request, and the status and a pattern for the body of its reply.
type exchange struct {
	line, body, header string
	status             int
	reply              string
}

func (f *fixture) want(t *testing.T, exchanges ...exchange) {
	t.Helper()
	for _, e := range exchanges {
		w := f.ask(e.line, e.body, e.header)
		if w.Code != e.status || !regexp.MustCompile(e.reply).Match(w.Body.Bytes()) || w.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%+v gave %d, %v, %.300s", e, w.Code, w.Header(), w.Body)
		}
		if isJSON := w.Header().Get("Content-Type") == "application/json"; isJSON != json.Valid(w.Body.Bytes()) || w.Code != 200 && !isJSON {
			t.Errorf("%+v gave %v, %.300s", e, w.Header(), w.Body)
		}
		if needed := map[int]string{401: "WWW-Authenticate", 405: "Allow", 503: "Retry-After"}[w.Code]; needed != "" && w.Header().Get(needed) == "" {
			t.Errorf("%+v gave no %s", e, needed)
		}
	}
}

func TestRequests(t *testing.T) {
	f := newFixture(t, "lustid", fleet.Options{Wait: time.Minute})
	f.want(t, []exchange{
		{"POST /v1/ids", "", "", 200, `^\{"ids":\["\d{17,19}"\]\}\n$`},
		{"POST /v1/ids?n=2", "", "Accept: */*", 200, `^\{"ids":\["\d+","\d+"\]\}\n$`},
		{"POST /v1/ids?n=2", "", "Accept: Text/Plain", 200, `^\d+\n\d+\n$`},
		{"POST /v1/ids", "", "Accept: application/json, text/plain, */*", 200, `^\{`},
		{"POST /v1/ids?format=text", "", "", 200, `\["[0-9a-f]{16}"\]`},
		{"POST /v1/ids?prefix=api_key", "", "", 200, `\["api_key_\w{11}"\]`},
		{"POST /v1/ids", "", "Transfer-Encoding: chunked", 200, `"ids"`},
		{"GET /ready", "", "", 200, `^ready\n$`},
		{"HEAD /ready", "", "", 200, ``},

		{"GET /v1/ids", "", "", 405, `takes only POST`},
		{"HEAD /v1/ids", "", "", 405, ``},
		{"POST /metrics", "", "", 405, `takes only GET`},
		{"POST /ids", "", "", 404, `want POST /v1/ids`},
		{"POST /v1/ids?n=0", "", "", 400, `n is \\"0\\", want a whole number from 1 to 10000`},
		{"POST /v1/ids?n=10001", "", "", 400, `1 to 10000`},
		{"POST /v1/ids?n=1e3", "", "", 400, `1 to 10000`},
		{"POST /v1/ids?n=99999999999999999999", "", "", 400, `1 to 10000`},
		{"POST /v1/ids?n=1&n=2", "", "", 400, `exactly one value`},
		{"POST /v1/ids?prefix=", "", "", 400, `exactly one value`},
		{"POST /v1/ids?n=%zz", "", "", 400, `escape`},
		{"POST /v1/ids?count=2", "", "", 400, `unknown parameter \\"count\\"`},
		{"POST /v1/ids?format=uuid", "", "", 400, `want one of int, text, hex`},
		{"POST /v1/ids?prefix=a%22b", "", "", 400, `only a-z`},
		{"POST /v1/ids?prefix=ord&format=int", "", "", 400, `only for the format text`},
		{"POST /v1/ids", `{"n":5}`, "", 400, `has a body`},
		{"POST /v1/ids", `n=5`, "Transfer-Encoding: chunked", 400, `has a body`},
	}...)

	f = newFixture(t, "lustid", fleet.Options{Wait: time.Minute})
	f.Target.Prefix = "ord"
	f.want(t, exchange{"POST /v1/ids", "", "", 200, `"ord_\w+"`}, exchange{"POST /v1/ids?format=int", "", "", 200, `"\d+"`})
	newFixture(t, "snowflake", fleet.Options{Wait: time.Minute}).want(t,
		exchange{"POST /v1/ids?format=text", "", "", 200, `\["\w{11}"\]`}, exchange{"POST /v1/ids?prefix=ord", "", "", 400, `only for lustid`})
}

func TestWithoutAToken(t *testing.T) {
	newFixture(t, "lustid", fleet.Options{Wait: time.Minute}).want(t, []exchange{
		{"POST /v1/ids", "", "Host: 127.0.0.1:7410", 200, `"ids"`},
		{"POST /v1/ids", "", "Host: [::1]:7410", 200, `"ids"`},
		{"POST /v1/ids", "", "Host: LOCALHOST", 200, `"ids"`},
		{"POST /v1/ids", "", "Host: localhost.example:7410", 403, `only at localhost`},
		{"GET /metrics", "", "Host: page.example:7410", 403, `only at localhost`},
		{"POST /v1/ids", "", "Origin: https://page.example", 403, `web pages`},
		{"POST /v1/ids", "", "Sec-Fetch-Site: cross-site", 403, `web pages`},
	}...)
}

func TestWithAToken(t *testing.T) {
	const token = "0123456789abcdef"
	f := newFixture(t, "lustid", fleet.Options{Wait: time.Minute})
	f.Token = idtest.Must(ParseToken(token + "\r\n"))
	f.want(t, []exchange{
		{"POST /v1/ids", "", "Authorization: Bearer " + token, 200, `"ids"`},
		{"GET /metrics", "", "Authorization: bearer  " + token, 200, `idmint_`},
		{"GET /ready", "", "Host: ids.example", 200, `ready`},
		{"POST /v1/ids", "", "", 401, `missing or wrong`},
		{"GET /metrics", "", "", 401, `missing or wrong`},
		{"POST /v1/ids", "", "Authorization: Bearer " + token[1:], 401, ``},
		{"POST /v1/ids", "", "Authorization: Bearer " + token + "0", 401, ``},
		{"POST /v1/ids", "", "Authorization: Basic " + token, 401, ``},
	}...)
	if w := f.ask("POST /v1/ids", "", "Host: ids.example", "Authorization: Bearer "+token); w.Code != http.StatusOK {
		t.Errorf("under another name: %d, %s", w.Code, w.Body)
	}
}

func TestNoLease(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "snowflake", fleet.Options{Window: time.Second, Wait: 200 * time.Millisecond})
	await := func(line string, status int) {
		for deadline := time.Now().Add(time.Minute); f.ask(line, "").Code != status; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never gave %d", line, status)
			}
		}
	}
	f.down.Store(true)
	await("POST /v1/ids", 503)
	f.want(t, []exchange{
		{"POST /v1/ids", "", "Accept: text/plain", 503, `^\{"error":".*db.internal is down.*"\}\n$`},
		{"GET /ready", "", "", 503, `^\{"error":"no lease"\}\n$`},
		{"GET /metrics", "", "", 200, `idmint_lease_remaining_seconds\{fleet="orders"\} 0\n`},
		{"GET /metrics", "", "", 200, `idmint_renewal_failures_total\{fleet="orders"\} [1-9]`},
	}...)
	f.down.Store(false)
	await("GET /ready", 200)
	await("POST /v1/ids", 200)
}

// listen serves on loopback until the test ends.
func (f *fixture) listen(t *testing.T) (addr string) {
	l, done := idtest.Must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	go func() { done <- f.Serve(t.Context(), l) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return l.Addr().String()
}

// Replies share a pool of memory, so a fault there would hand one id to two clients.
func TestParallelRequests(t *testing.T) {
	handler := newFixture(t, "snowflake", fleet.Options{Wait: time.Minute}).handler()
	var replies [8]strings.Builder
	var clients sync.WaitGroup
	for i := range replies {
		clients.Go(func() {
			for _, n := range strings.Fields(strings.Repeat("1 999 10000 ", 3)) {
				r, w := httptest.NewRequest(http.MethodPost, "http://localhost/v1/ids?n="+n, nil), httptest.NewRecorder()
				r.Header.Set("Accept", "text/plain")
				handler.ServeHTTP(w, r)
				replies[i].Write(w.Body.Bytes())
			}
		})
	}
	clients.Wait()
	seen := map[string]bool{}
	for i := range replies {
		for id := range strings.Lines(replies[i].String()) {
			seen[id] = true
		}
	}
	if want := len(replies) * 33_000; len(seen) != want {
		t.Errorf("%d distinct ids, want %d", len(seen), want)
	}
}

func TestSlowAndHugeRequests(t *testing.T) {
	t.Parallel()
	addr := newFixture(t, "lustid", fleet.Options{Wait: time.Minute}).listen(t)
	const start = "POST /v1/ids HTTP/1.1\r\nHost: localhost\r\n"
	var clients sync.WaitGroup
	for request, want := range map[string]string{
		start:                                "", // its headers never end
		start + "Content-Length: 10\r\n\r\n": "HTTP/1.1 400",
		start + "Content-Length: 1000000000000\r\n\r\n":                   "HTTP/1.1 400",
		start + "Cookie: " + strings.Repeat("x", 2*maxHeaderBytes) + "\n": "HTTP/1.1 431",
	} {
		clients.Go(func() {
			conn := idtest.Must(net.Dial("tcp", addr))
			defer conn.Close()
			idtest.Must(io.WriteString(conn, request))
			errDeadline := conn.SetDeadline(time.Now().Add(time.Minute))
			if reply, err := io.ReadAll(conn); cmp.Or(errDeadline, err) != nil || !strings.HasPrefix(string(reply), want) {
				t.Errorf("%.80q gave %q, %v; want %q and a closed connection", request, reply, err, want)
			}
		})
	}
	clients.Wait()
}
