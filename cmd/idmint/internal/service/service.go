// Package service hands out a fleet's ids over HTTP.
package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
)

// Limits on a request. Together the times also limit how long stopping takes.
const (
	MaxIDs = 10_000

	maxHeaderBytes = 16 << 10
	readTimeout    = 5 * time.Second  // to send a request
	fillTimeout    = 5 * time.Second  // to make its ids
	writeTimeout   = 10 * time.Second // to make its ids and take the reply
	idleTimeout    = 2 * time.Minute  // longer than most clients and proxies keep an idle connection
)

// A Service answers POST /v1/ids, GET /ready and GET /metrics.
type Service struct {
	Generator leases.Generator
	Namespace string
	Target    kinds.Target // how ids are written if a request does not say
	Token     Token
	Logger    *slog.Logger

	last atomic.Pointer[query] // since most requests repeat the one before
}

// Values of headers, which replies share to save allocations.
var (
	noStore   = []string{"no-store"}
	jsonType  = []string{"application/json"}
	linesType = []string{"text/plain; charset=utf-8"}
)

// Serve answers on l until ctx ends, and then finishes the requests that it has begun.
func (s *Service) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler:        s.handler(),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		ErrorLog:       slog.NewLogLogger(s.Logger.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

func (s *Service) handler() http.Handler {
	metrics := metricsHandler(s.Namespace, s.Generator.Health)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Cache-Control"] = noStore // a cached reply would be a duplicate
		switch r.URL.Path {
		case "/v1/ids":
			if allowMethod(w, r, http.MethodPost) && s.Token.admit(w, r) {
				s.ids(w, r)
			}
		case "/metrics":
			if allowMethod(w, r, http.MethodGet) && s.Token.admit(w, r) {
				metrics.ServeHTTP(w, r)
			}
		case "/ready": // open to all, since a load balancer's probe has no token
			if allowMethod(w, r, http.MethodGet) {
				s.ready(w)
			}
		default:
			refuse(w, http.StatusNotFound, errors.New("no such path; want POST /v1/ids, GET /ready or GET /metrics"))
		}
	})
}

// ready keeps the cause to itself, since that may name the store. The log has it.
func (s *Service) ready(w http.ResponseWriter) {
	if s.Generator.Health().Remaining <= 0 {
		refuse(w, http.StatusServiceUnavailable, errors.New("no lease"))
		return
	}
	_, _ = fmt.Fprintln(w, "ready")
}

func allowMethod(w http.ResponseWriter, r *http.Request, method string) bool {
	if r.Method == method || r.Method == http.MethodHead && method == http.MethodGet {
		return true
	}
	w.Header().Set("Allow", method)
	refuse(w, http.StatusMethodNotAllowed, fmt.Errorf("%s takes only %s", r.URL.Path, method))
	return false
}

// refuse replies with an error, as {"error":"…"}.
func refuse(w http.ResponseWriter, status int, err error) {
	w.Header()["Content-Type"] = jsonType
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error()}) // the client may have gone
}
