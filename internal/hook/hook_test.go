package hook_test

import (
	"bytes"
	"testing"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/hook"
	"github.com/idmint/idmint/internal/idtest"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/short"
	"github.com/idmint/idmint/snowflake"
	"github.com/idmint/idmint/uuid"
)

// If decimals were read too, one of 16 digits would be taken for another id's hex text.
func TestAParameterIsOnlyText(t *testing.T) {
	for _, s := range []string{"64160500833179367", "7", " 00e3f1a2b4c5d6e7", ""} {
		idtest.WantError(t, new(lustid.ID).UnmarshalParam(s), idmint.ErrSyntax, "length")
		idtest.WantError(t, new(short.ID).UnmarshalParam(s), idmint.ErrSyntax, "length")
		idtest.WantError(t, new(snowflake.ID).UnmarshalParam(s), idmint.ErrSyntax, "length")
	}
}

func TestDigitsInRedisAreNotBytes(t *testing.T) {
	for _, err := range []error{
		new(lustid.ID).ScanRedis("12345678"), new(short.ID).ScanRedis("12345678"), new(snowflake.ID).ScanRedis("12345678"),
		new(snowflake.Decimal).ScanRedis("12345678"), new(uuid.UUID).ScanRedis("5617011916800005"),
	} {
		idtest.WantError(t, err, idmint.ErrSyntax, "ambiguous")
	}
	var id snowflake.ID
	if err := id.ScanRedis("1234567:"); err != nil || id != 0x313233343536373a {
		t.Errorf("read %d, %v", id, err)
	}
}

// The driver checks a value's length before it calls a hook, but other callers may not.
func FuzzBSON(f *testing.F) {
	for typ := range byte(0x14) {
		for _, data := range []string{"", "\x01", "\x05\x00\x00\x00\x00", "\x00\x00\x00\x00\x02", "\x07\x00\x00\x00\x100\x00", "\x06\x00\x00\x00\x05\x00"} {
			f.Add(typ, []byte(data))
		}
	}
	f.Fuzz(func(t *testing.T, typ byte, data []byte) {
		var (
			id uint64
			u  [16]byte
		)
		if err := hook.UnmarshalPlain(&id, hook.Integer[uint64], "test", typ, data); id >= 1<<63 || err != nil && id != 0 {
			t.Errorf("an integer is read as %d, %v", id, err)
		}
		if err := hook.UnmarshalPlain(&u, hook.UUID, "test", typ, data); u != [16]byte{} && (err != nil || !bytes.Contains(data, u[:])) {
			t.Errorf("a UUID is read as %x, %v", u, err)
		}
	})
}
