package catalog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
)

// A Kind is an id format. As text it is its name. The zero Kind is Short.
type Kind int

// The kinds. Their names are these, in lower case.
const (
	Short Kind = iota
	LUSTID
	Snowflake
	UUIDv7
	GUID
)

var names = [...]string{Short: "short", LUSTID: "lustid", Snowflake: "snowflake", UUIDv7: "uuidv7", GUID: "guid"}

// Kinds returns every kind, the default first.
func Kinds() []Kind { return []Kind{Short, LUSTID, Snowflake, UUIDv7, GUID} }

// ParseKind returns the kind with the given name, in any letter case. "uuidv4" is
// another name for GUID. An unknown name is [idmint.ErrOption].
func ParseKind(name string) (Kind, error) {
	if strings.EqualFold(name, "uuidv4") {
		return GUID, nil
	}
	for _, k := range Kinds() {
		if strings.EqualFold(name, names[k]) {
			return k, nil
		}
	}
	return 0, unknownKind(codec.Quote(name))
}

func unknownKind(shown string) error {
	return fmt.Errorf("catalog: %w: unknown kind %s, want one of %s", idmint.ErrOption, shown, strings.Join(names[:], ", "))
}

func (k Kind) unknown() error { return unknownKind(strconv.Itoa(int(k))) }

func (k Kind) valid() bool { return 0 <= k && int(k) < len(names) }

// String returns the kind's name, or "invalid(…)".
func (k Kind) String() string {
	if !k.valid() {
		return fmt.Sprintf("invalid(%d)", int(k))
	}
	return names[k]
}

// MarshalText implements [encoding.TextMarshaler].
func (k Kind) MarshalText() ([]byte, error) {
	if !k.valid() {
		return nil, k.unknown()
	}
	return []byte(names[k]), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler], as [ParseKind] does.
func (k *Kind) UnmarshalText(b []byte) error { return codec.Assign(k)(ParseKind(string(b))) }
