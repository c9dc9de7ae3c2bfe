package uuid

import (
	"io"
	"net/url"

	"github.com/idmint/idmint/internal/hook"
)

// UUID has no MarshalBSONValue. The MongoDB driver stores it as binary data of subtype 0
// without one, and one would change how it stores every struct that embeds a UUID.

// UnmarshalBSONValue makes version 2 of the MongoDB driver read exactly 16 bytes: of subtype 0,
// which is how it stores a UUID, or of subtype 4, which other languages write. Null is the
// zero UUID.
func (u *UUID) UnmarshalBSONValue(typ byte, data []byte) error {
	return hook.UnmarshalPlain((*[16]byte)(u), hook.UUID, name, typ, data)
}

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (u *UUID) UnmarshalParam(s string) error { return u.UnmarshalText([]byte(s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (u *UUID) Bind(s string) error { return u.UnmarshalParam(s) }

// EncodeValues makes google/go-querystring write the id's text.
func (u UUID) EncodeValues(key string, v *url.Values) error { return hook.EncodeValues(u, key, v) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (u *UUID) ScanRedis(s string) error { return hook.ScanRedis(u, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (u UUID) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, u) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (u *UUID) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(u, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (UUID) JSONSchemaAlias() any { return "" }
