//go:build unix

package main

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/integration/testserver"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/traceid"
	"github.com/idmint/idmint/typed"
)

func TestSQLite(t *testing.T) { testService(t, filepath.Join(t.TempDir(), "orders.db")) }

func TestPostgres(t *testing.T) {
	server, err := testserver.Postgres()
	testserver.Require(t, err)
	t.Cleanup(func() { testserver.Require(t, server.Close()) })
	testService(t, testserver.PostgresURL(server.Addr(), "postgres"))
}

func call[T any](t *testing.T, url, body string, wantStatus int) (result T) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r := idtest.Must(http.NewRequestWithContext(traceid.NewContext(t.Context(), "from-the-test"), method, url, strings.NewReader(body)))
	reply, err := (&http.Client{Transport: traceid.Transport(nil, nil)}).Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != wantStatus || wantStatus < 300 && json.NewDecoder(reply.Body).Decode(&result) != nil {
		t.Fatalf("%s %s: %s, want %d and JSON", method, url, reply.Status, wantStatus)
	}
	return result
}

func testService(t *testing.T, database string) {
	var log strings.Builder
	s := idtest.Must(newService(t.Context(), database, slog.New(traceid.LogHandler(slog.NewTextHandler(&log, nil)))))
	defer s.close()
	server := httptest.NewServer(s.handler())
	defer server.Close()
	url := server.URL + "/orders"

	longAgo := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	orders := []order{{typed.From[orderPrefix](7), "serial", time.Time{}}, {typed.From[orderPrefix](lustid.MinAt(longAgo)), "old", longAgo}}
	idtest.Must(s.db.Exec("INSERT INTO orders VALUES ($1, 'serial'), ($2, 'old')", orders[0].ID, orders[1].ID))
	for range 6 {
		orders = append(orders, call[order](t, url, `{"item": "tea"}`, http.StatusCreated))
	}
	if got := call[order](t, url+"/"+orders[3].ID.String(), "", http.StatusOK); got != orders[3] {
		t.Errorf("fetched %v, want %v", got, orders[3])
	}
	for query, want := range map[string][]order{
		"?limit=3":                 orders,
		"?to=2026-01-02T00:00:00Z": orders[1:2],
		"?limit=3&from=" + orders[2].Created.Format(time.RFC3339): orders[2:],
	} {
		p := call[page](t, url+query, "", http.StatusOK)
		got := p.Orders
		for ; !p.Next.IsZero(); got = append(got, p.Orders...) {
			p = call[page](t, url+query+"&after="+p.Next.String(), "", http.StatusOK)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s listed %v, want %v", query, got, want)
		}
	}
	if s.leases == s.db || s.leases.Stats().OpenConnections == 0 {
		t.Error("the leases do not use a pool of their own")
	}
	call[string](t, server.URL+"/ready", "", http.StatusOK)
	call[order](t, url+"/ord_11111111112", "", http.StatusNotFound)
	call[order](t, url, "{}", http.StatusBadRequest)
	for _, bad := range []string{"/usr_11111111112", "?limit=0", "?from=yesterday", "?after=7"} {
		call[page](t, url+bad, "", http.StatusBadRequest)
	}

	server.Close()
	if !strings.Contains(log.String(), `msg="POST /orders" status=201 error=<nil> trace_id=from-the-test`) {
		t.Errorf("the log is:\n%s", &log)
	}
}
