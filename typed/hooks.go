package typed

import (
	"io"
	"net/url"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/hook"
)

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (id *ID[P]) UnmarshalParam(s string) error { return id.UnmarshalText([]byte(s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (id *ID[P]) Bind(s string) error { return id.UnmarshalParam(s) }

// EncodeValues makes google/go-querystring write the id's text.
func (id ID[P]) EncodeValues(key string, v *url.Values) error { return hook.EncodeValues(id, key, v) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (id *ID[P]) ScanRedis(s string) error { return hook.ScanRedis(id, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (id ID[P]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, id) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (id *ID[P]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(id, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (ID[P]) JSONSchemaAlias() any { return "" }

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (u *UUID[P]) UnmarshalParam(s string) error { return u.UnmarshalText([]byte(s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (u *UUID[P]) Bind(s string) error { return u.UnmarshalParam(s) }

// EncodeValues makes google/go-querystring write the id's text.
func (u UUID[P]) EncodeValues(key string, v *url.Values) error { return hook.EncodeValues(u, key, v) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (u *UUID[P]) ScanRedis(s string) error { return hook.ScanRedis(u, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (u UUID[P]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, u) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (u *UUID[P]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(u, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (UUID[P]) JSONSchemaAlias() any { return "" }

// UnmarshalParam lets gin and echo bind a path, query or form parameter, as [ParseMasked] does.
func (m *Masked[P]) UnmarshalParam(s string) error { return codec.Assign(m)(ParseMasked[P](s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (m *Masked[P]) Bind(s string) error { return m.UnmarshalParam(s) }

// ScanRedis lets go-redis scan a hash's field. It reads the masked text.
func (m *Masked[P]) ScanRedis(s string) error { return m.UnmarshalText([]byte(s)) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (m Masked[P]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, m) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (m *Masked[P]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(m, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (Masked[P]) JSONSchemaAlias() any { return "" }

// UnmarshalParam lets gin and echo bind a path, query or form parameter, as [ParseMaskedUUID] does.
func (m *MaskedUUID[P]) UnmarshalParam(s string) error { return codec.Assign(m)(ParseMaskedUUID[P](s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (m *MaskedUUID[P]) Bind(s string) error { return m.UnmarshalParam(s) }

// ScanRedis lets go-redis scan a hash's field. It reads the masked text.
func (m *MaskedUUID[P]) ScanRedis(s string) error { return m.UnmarshalText([]byte(s)) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (m MaskedUUID[P]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, m) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (m *MaskedUUID[P]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(m, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (MaskedUUID[P]) JSONSchemaAlias() any { return "" }
