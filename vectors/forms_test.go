package vectors_test

import (
	"encoding"
	"fmt"
	"strconv"
	"strings"

	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/vectors"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/mask"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

// A form converts between an id, spelled as in the file, and its text.
type form struct {
	write, read func(string) (string, error)
}

func signed(id string) int64    { return codec.Must(strconv.ParseInt(id, 10, 64)) }
func unsigned(id string) uint64 { return codec.Must(strconv.ParseUint(id, 10, 64)) }

func text(id encoding.TextMarshaler) (string, error) {
	b, err := id.MarshalText()
	return string(b), err
}

func integer[T ~int64 | ~uint64](id T, err error) (string, error) { return fmt.Sprintf("%d", id), err }
func dashed(u uuid.UUID, err error) (string, error)               { return u.String(), err }

// keys are those of the case under test.
var keys *mask.Keys

type withKeys struct{}

func (withKeys) Keys() *mask.Keys { return keys }

// A prefix is part of a type, so each prefix in the file has one.
type (
	usr             struct{ withKeys }
	orderItem       struct{ withKeys }
	shortest        struct{ withKeys }
	longest         struct{ withKeys }
	empty           struct{ withKeys }
	capital         struct{ withKeys }
	digit           struct{ withKeys }
	underscoreFirst struct{ withKeys }
	underscoreLast  struct{ withKeys }
	tooLong         struct{ withKeys }
)

func (usr) Prefix() string             { return "usr" }
func (orderItem) Prefix() string       { return "order_item" }
func (shortest) Prefix() string        { return "a" }
func (longest) Prefix() string         { return strings.Repeat("a", 63) }
func (empty) Prefix() string           { return "" }
func (capital) Prefix() string         { return "Usr" }
func (digit) Prefix() string           { return "us1" }
func (underscoreFirst) Prefix() string { return "_usr" }
func (underscoreLast) Prefix() string  { return "usr_" }
func (tooLong) Prefix() string         { return strings.Repeat("a", 64) }

type formName struct{ form, prefix string }

var forms = map[formName]form{
	{form: "lustid"}: {
		func(id string) (string, error) { return text(lustid.ID(signed(id))) },
		func(s string) (string, error) { return integer(lustid.Parse(s)) },
	},
	{form: "short"}: {
		func(id string) (string, error) { return text(short.ID(unsigned(id))) },
		func(s string) (string, error) { return integer(short.Parse(s)) },
	},
	{form: "snowflake"}: {
		func(id string) (string, error) { return text(snowflake.ID(signed(id))) },
		func(s string) (string, error) { return integer(snowflake.Parse(s)) },
	},
	{form: "decimal"}: {
		func(id string) (string, error) { return text(snowflake.Decimal(signed(id))) },
		func(s string) (string, error) { return integer(snowflake.ParseDecimal(s)) },
	},
	{form: "uuid"}: {
		func(id string) (string, error) { return text(uuid.MustParse(id)) },
		func(s string) (string, error) { return dashed(uuid.Parse(s)) },
	},
	{form: "uuid-hex"}: {
		func(id string) (string, error) { return uuid.MustParse(id).Hex(), nil },
		func(s string) (string, error) { return dashed(uuid.Parse(s)) },
	},
}

func init() {
	for _, add := range []func(){
		addForms[usr], addForms[orderItem], addForms[shortest], addForms[longest], addForms[empty],
		addForms[capital], addForms[digit], addForms[underscoreFirst], addForms[underscoreLast], addForms[tooLong],
	} {
		add()
	}
}

func addForms[P typed.MaskedPrefix]() {
	var p P
	forms[formName{"typed", p.Prefix()}] = form{
		func(id string) (string, error) { return text(typed.From[P](lustid.ID(signed(id)))) },
		func(s string) (string, error) {
			id, err := typed.Parse[P](s)
			return integer(id.Int64(), err)
		},
	}
	forms[formName{"typed-uuid", p.Prefix()}] = form{
		func(id string) (string, error) { return text(typed.FromUUID[P](uuid.MustParse(id))) },
		func(s string) (string, error) {
			id, err := typed.ParseUUID[P](s)
			return dashed(id.UUID(), err)
		},
	}
	forms[formName{"masked", p.Prefix()}] = form{
		func(id string) (string, error) { return text(typed.FromMasked[P](lustid.ID(signed(id)))) },
		func(s string) (string, error) {
			id, err := typed.ParseMasked[P](s)
			return integer(id.Int64(), err)
		},
	}
	forms[formName{"masked-uuid", p.Prefix()}] = form{
		func(id string) (string, error) { return text(typed.FromMaskedUUID[P](uuid.MustParse(id))) },
		func(s string) (string, error) {
			id, err := typed.ParseMaskedUUID[P](s)
			return dashed(id.UUID(), err)
		},
	}
}

// formOf loads a case's keys, and returns its form.
func formOf(c vectors.Case) form {
	if c.Keys != "" {
		keys = codec.Must(mask.ParseKeys(c.Keys))
	}
	switch c.Form {
	case "labelled":
		m := codec.Must(mask.FromKeys[uint64](c.Label, keys))
		return form{
			func(id string) (string, error) { return m.Hide(unsigned(id)), nil },
			func(s string) (string, error) { return integer(m.Reveal(s)) },
		}
	case "labelled-uuid":
		m := codec.Must(mask.UUIDFromKeys(c.Label, keys))
		return form{
			func(id string) (string, error) { return m.Hide(uuid.MustParse(id)), nil },
			func(s string) (string, error) { return dashed(m.Reveal(s)) },
		}
	}
	return forms[formName{c.Form, c.Prefix}]
}
