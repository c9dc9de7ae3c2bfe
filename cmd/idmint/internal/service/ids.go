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
	n, target, err := parseRequest(r, s.Target)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	b.ids = slices.Grow(b.ids[:0], n)[:n]
	ctx, cancel := context.WithTimeout(r.Context(), fillTimeout)
	defer cancel()
	if err := s.Generator.Fill(ctx, b.ids); err != nil {
		refuse(w, http.StatusServiceUnavailable, err)
		return
	}

	// No form of id has a character that JSON must escape.
	contentType, start, between, end := "application/json", `{"ids":["`, `","`, "\"]}\n"
	if wantsLines(r) {
		contentType, start, between, end = "text/plain; charset=utf-8", "", "\n", "\n"
	}
	b.body = append(b.body[:0], start...)
	for _, id := range b.ids {
		b.body = append(target.Append(b.body, id), between...)
	}
	b.body = append(b.body[:len(b.body)-len(between)], end...)
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(b.body))) // by which a client can tell a cut reply
	_, _ = w.Write(b.body)                                      // if the client has gone, its ids stay unused
}

// wantsLines gives JSON to a client that takes both, as axios does by default.
func wantsLines(r *http.Request) bool {
	accept := strings.ToLower(r.Header.Get("Accept"))
	return strings.Contains(accept, "text/plain") && !strings.Contains(accept, "application/json")
}

// parseRequest returns how many ids r asks for, and how they are written. Its format or prefix
// replaces both of t's. It refuses whatever it would otherwise have to ignore.
func parseRequest(r *http.Request, t kinds.Target) (n int, _ kinds.Target, err error) {
	if r.ContentLength > 0 || r.ContentLength < 0 && hasBody(r) {
		return 0, t, errors.New("the request has a body; give parameters in the URL, as in /v1/ids?n=10")
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return 0, t, err
	}
	if n = 1; query.Has("format") || query.Has("prefix") {
		t.Form, t.Prefix = "", ""
	}
	for name, values := range query {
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
			return 0, t, err
		}
	}
	if t.Form == "" && t.Prefix == "" {
		t.Form = kinds.Int
	}
	return n, t, t.Check()
}

// hasBody is for a request in chunks, as some clients send even an empty one.
func hasBody(r *http.Request) bool {
	n, _ := r.Body.Read(make([]byte, 1))
	return n > 0
}
