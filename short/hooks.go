package short

import (
	"io"

	"github.com/idmint/idmint/internal/hook"
)

// ID has no MarshalBSONValue. The MongoDB driver stores it as an int64 without one, and one
// would change how it stores every struct that embeds an ID.

// UnmarshalBSONValue makes version 2 of the MongoDB driver refuse a double, which may be a
// rounded id. It reads an integer, and null as the zero id.
func (id *ID) UnmarshalBSONValue(typ byte, data []byte) error {
	return hook.UnmarshalPlain(id, hook.Integer[ID], name, typ, data)
}

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (id *ID) UnmarshalParam(s string) error { return id.UnmarshalText([]byte(s)) }

// Bind is UnmarshalParam, for oapi-codegen.
func (id *ID) Bind(s string) error { return id.UnmarshalParam(s) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (id *ID) ScanRedis(s string) error { return hook.ScanRedis(id, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (id ID) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, id) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (id *ID) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(id, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (ID) JSONSchemaAlias() any { return "" }
