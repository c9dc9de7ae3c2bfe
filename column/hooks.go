package column

import (
	"io"
	"net/url"

	"github.com/idmint/idmint/internal/hook"
)

// The wrappers have no BSON methods. The MongoDB driver stores one as a document with the
// field "id", and stored documents must go on matching queries.

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (c *Text[T]) UnmarshalParam(s string) error {
	return unmarshal(&c.ID, hook.Unmarshaler.UnmarshalParam, s)
}

// Bind is UnmarshalParam, for oapi-codegen.
func (c *Text[T]) Bind(s string) error { return c.UnmarshalParam(s) }

// ValidatorValue makes go-playground/validator, and so gin's "required", check the id.
func (c Text[T]) ValidatorValue() any { return c.ID }

// EncodeValues makes google/go-querystring write the id's text.
func (c Text[T]) EncodeValues(key string, v *url.Values) error { return hook.EncodeValues(c, key, v) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (c *Text[T]) ScanRedis(s string) error { return hook.ScanRedis(c, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (c Text[T]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, c) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (c *Text[T]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(c, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (Text[T]) JSONSchemaAlias() any { return "" }

// UnmarshalParam lets gin and echo bind a path, query or form parameter. It reads the id's text.
func (c *Binary[T]) UnmarshalParam(s string) error {
	return unmarshal(&c.ID, hook.Unmarshaler.UnmarshalParam, s)
}

// Bind is UnmarshalParam, for oapi-codegen.
func (c *Binary[T]) Bind(s string) error { return c.UnmarshalParam(s) }

// ValidatorValue makes go-playground/validator, and so gin's "required", check the id.
func (c Binary[T]) ValidatorValue() any { return c.ID }

// EncodeValues makes google/go-querystring write the id's text.
func (c Binary[T]) EncodeValues(key string, v *url.Values) error { return hook.EncodeValues(c, key, v) }

// ScanRedis lets go-redis scan a hash's field. It reads the binary form, which go-redis
// writes, or the text.
func (c *Binary[T]) ScanRedis(s string) error { return hook.ScanRedis(c, name, s) }

// MarshalGQL writes the id's text as a GraphQL string, for gqlgen.
func (c Binary[T]) MarshalGQL(w io.Writer) { hook.MarshalGQL(w, c) }

// UnmarshalGQL reads the id's text from a GraphQL string, for gqlgen.
func (c *Binary[T]) UnmarshalGQL(v any) error { return hook.UnmarshalGQL(c, name, v) }

// JSONSchemaAlias makes invopop/jsonschema describe the id as a string.
func (Binary[T]) JSONSchemaAlias() any { return "" }
