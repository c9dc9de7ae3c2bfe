package idtest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/idmint/idmint"
)

func (s Suite[T, P]) hooks(t *testing.T) { WantHooks[T, P](t, s.MustParse(s.Samples[0])) }

// WantHooks checks the methods that gin, echo, oapi-codegen, go-redis, gqlgen and jsonschema call.
func WantHooks[T ID[T], P Pointer[T]](t *testing.T, id T) {
	t.Helper()
	var gql strings.Builder
	if id.MarshalGQL(&gql); gql.String() != strconv.Quote(id.String()) || id.JSONSchemaAlias() != "" {
		t.Errorf("%v is %s in GraphQL, and a %T in a schema", id, &gql, id.JSONSchemaAlias())
	}
	var got T
	for name, read := range map[string]func(string) error{
		"UnmarshalParam": P(&got).UnmarshalParam,
		"Bind":           P(&got).Bind,
		"ScanRedis":      P(&got).ScanRedis,
		"UnmarshalGQL":   func(s string) error { return P(&got).UnmarshalGQL(s) },
	} {
		got = *new(T)
		if err := read(id.String()); err != nil || got != id {
			t.Errorf("%s(%v) gave %v, %v", name, id, got, err)
		}
		for _, bad := range []string{"-5", "007", "?", id.String() + "?"} {
			if WantError(t, read(bad), idmint.ErrSyntax); got != id {
				t.Errorf("a failed %s(%q) changed the id", name, bad)
			}
		}
	}
	WantError(t, P(&got).UnmarshalParam(""), idmint.ErrSyntax)
	WantError(t, P(&got).UnmarshalGQL(""), idmint.ErrSyntax)
	WantError(t, P(&got).ScanRedis("12345678"), idmint.ErrSyntax)
	got = *new(T)
	if err := P(&got).ScanRedis(string(Must(id.MarshalBinary()))); err != nil || got != id {
		t.Errorf("the bytes of %v scan as %v, %v", id, got, err)
	}
	for _, v := range []any{nil, 1.5, true, []any{}} {
		WantError(t, P(&got).UnmarshalGQL(v), idmint.ErrSyntax, "GraphQL")
	}
}
