package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/codec"
)

// A batch is the memory for one reply.
type batch struct {
	ids  []kinds.Value
	body []byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// ids answers POST /v1/ids. It makes every id before it writes any, so a reply is whole or an error.
func (s *Service) ids(w http.ResponseWriter, r *http.Request) {
	q, err := s.readRequest(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	ctx := r.Context()
	if q.n > 1 { // the generator limits its wait for one id, but not for many
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, fillTimeout)
		defer cancel()
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	b.ids = slices.Grow(b.ids[:0], q.n)[:q.n]
	if err := s.Generator.Fill(ctx, b.ids); err != nil {
		refuse(w, http.StatusServiceUnavailable, err)
		return
	}

	// No form of id has a character that JSON must escape.
	contentType, start, between, end := jsonType, `{"ids":["`, `","`, "\"]}\n"
	if wantsLines(r) {
		contentType, start, between, end = linesType, "", "\n", "\n"
	}
	b.body = append(b.body[:0], start...)
	for _, id := range b.ids {
		b.body = append(q.target.Append(b.body, id), between...)
	}
	b.body = append(b.body[:len(b.body)-len(between)], end...)
	w.Header()["Content-Type"] = contentType
	if q.n > 1 { // so that any client can tell a cut reply; package http does it for a short one
		w.Header().Set("Content-Length", strconv.Itoa(len(b.body)))
	}
	_, _ = w.Write(b.body) // if the client has gone, its ids stay unused
}

// wantsLines gives JSON to a client that takes both, as axios does by default.
func wantsLines(r *http.Request) bool {
	accept := strings.ToLower(strings.Join(r.Header["Accept"], ","))
	return strings.Contains(accept, "text/plain") && !strings.Contains(accept, "application/json")
}

// A query says how many ids a request wants, and how they are written.
type query struct {
	text   string
	n      int
	target kinds.Target
}

// readRequest refuses whatever it would otherwise have to ignore.
func (s *Service) readRequest(r *http.Request) (*query, error) {
	if r.ContentLength > 0 || r.ContentLength < 0 && hasBody(r) {
		return nil, errors.New("the request has a body; give parameters in the URL, as in /v1/ids?n=10")
	}
	if q := s.last.Load(); q != nil && q.text == r.URL.RawQuery {
		return q, nil
	}
	q, err := parseQuery(r.URL.RawQuery, s.Target)
	if err == nil {
		s.last.Store(q)
	}
	return q, err
}

// hasBody is for a request in chunks, as some clients send even an empty one.
func hasBody(r *http.Request) bool {
	n, _ := r.Body.Read(make([]byte, 1))
	return n > 0
}

// parseQuery starts from t, but a format or a prefix in the text replaces both of t's.
func parseQuery(text string, t kinds.Target) (*query, error) {
	parameters, err := url.ParseQuery(text)
	if err != nil {
		return nil, err
	}
	if parameters.Has("format") || parameters.Has("prefix") {
		t.Form, t.Prefix = "", ""
	}
	n := 1
	for name, values := range parameters {
		switch value := values[0]; {
		case name != "n" && name != "format" && name != "prefix":
			err = fmt.Errorf("unknown parameter %s; want n, format or prefix", codec.Quote(name))
		case len(values) > 1 || value == "":
			err = fmt.Errorf("%s needs exactly one value", name)
		case name == "format":
			t.Form, err = cli.OneOf("format", value, kinds.Int, kinds.Text, kinds.Hex)
		case name == "prefix":
			t.Prefix = value
		default:
			if n, err = strconv.Atoi(value); err != nil || n < 1 || n > MaxIDs {
				err = fmt.Errorf("n is %s, want a whole number from 1 to %d", codec.Quote(value), MaxIDs)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if t.Form == "" && t.Prefix == "" {
		t.Form = kinds.Int
	}
	return &query{text, n, t}, t.Check()
}
