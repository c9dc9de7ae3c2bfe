package main

import (
	"cmp"
	"math/big"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/reading"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/prefixed"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// A target is the ids that a command makes: their kind, and how they are written.
type target struct {
	layoutFlags
	form   reading.Form
	prefix string

	kind   catalog.Kind
	format format.Format // zero for GUID
}

func (t *target) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &t.form, "format", "how to write ids (default text)", reading.Text, reading.Int, reading.UUID)
	cmd.Flags().StringVar(&t.prefix, "prefix", "", "write typed ids with this `prefix`, for lustid and the UUIDs")
	t.add(cmd)
}

func (t *target) isUUID() bool { return t.kind == catalog.UUIDv7 || t.kind == catalog.GUID }

func (t *target) snowflakeLayout() snowflake.Layout { return snowflake.Layout(t.format.Layout()) }

// resolve checks the flags against the kind.
func (t *target) resolve(cmd *cobra.Command, kind string) (err error) {
	if t.kind, err = parseKind(kind); err != nil {
		return err
	}
	if err := cmp.Or(
		onlyFor(cmd, t.kind == catalog.Snowflake, "snowflake", "worker", "store", "layout", "epoch"),
		onlyFor(cmd, t.kind == catalog.LUSTID || t.isUUID(), "lustid, uuidv7 and guid", "prefix"),
		onlyFor(cmd, t.form == "" || t.form == reading.Text, "--format text", "prefix"),
		onlyFor(cmd, t.form != reading.UUID || t.isUUID(), "text or int here: a "+t.kind.String()+" is no UUID", "format"),
	); err != nil {
		return err
	}
	if cmd.Flags().Changed("prefix") {
		// Even for a UUID: an empty one is more likely an unset variable than a wish.
		if err := prefixed.Check(prefixed.LUSTID, t.prefix); err != nil {
			return err
		}
	}
	switch t.kind {
	case catalog.Short:
		t.format = format.Short
	case catalog.LUSTID:
		t.format = format.LUSTID
	case catalog.UUIDv7:
		t.format = format.UUIDv7
	case catalog.Snowflake:
		t.format, err = t.layoutFormat()
	case catalog.GUID:
	}
	return err
}

// resolveTimeOrdered is resolve for the commands that work with times.
func (t *target) resolveTimeOrdered(cmd *cobra.Command, kind string) error {
	if err := t.resolve(cmd, kind); err != nil || t.kind != catalog.GUID {
		return err
	}
	return usagef("a guid holds no time; uuidv7 does")
}

// integerID is the set of 64-bit id types.
type integerID interface {
	~int64 | ~uint64
	AppendText(b []byte) ([]byte, error)
}

// integerWriter returns a function that appends valid ids in t's form.
func integerWriter[T integerID](t *target) func([]byte, T) []byte {
	switch {
	case t.form == reading.Int:
		return func(b []byte, id T) []byte { return strconv.AppendUint(b, uint64(id), 10) }
	case t.prefix != "":
		return func(b []byte, id T) []byte { return prefixed.AppendLUSTID(b, t.prefix, int64(id)) }
	}
	return func(b []byte, id T) []byte { return codec.Must(id.AppendText(b)) }
}

func (t *target) appendUUID(b []byte, u uuid.UUID) []byte {
	switch {
	case t.form == reading.Int:
		return new(big.Int).SetBytes(u[:]).Append(b, 10)
	case t.form == reading.UUID:
		return codec.Must(u.AppendText(b))
	case t.prefix != "":
		return prefixed.AppendUUID(b, t.prefix, u)
	}
	return append(b, u.Hex()...)
}
