package kinds

import (
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
)

// A Test returns the reason why a subcommand cannot work with a kind, or "" if it can.
// A nil Test passes every kind.
type Test func(*Kind) string

// Minted passes the kinds that the library makes.
func Minted(k *Kind) string {
	if k.Library == nil {
		return "can be read, but not made"
	}
	return ""
}

// TimeOrdered passes the kinds that start with their time.
func TimeOrdered(k *Kind) string {
	if k.Grid == nil {
		return "does not start with a time"
	}
	return ""
}

// Backfilled passes the kinds that the library makes for a given time.
func Backfilled(k *Kind) string {
	if k.Library != nil && k.Grid == nil {
		return "holds no time"
	}
	return Minted(k)
}

// Maskable passes the kinds that a mask can hold.
func Maskable(k *Kind) string {
	if k.Size != 8 && k.Size != 16 {
		return fmt.Sprintf("has %d bits, and a mask holds 64 or 128", 8*k.Size)
	}
	return ""
}

// Names returns the names of the kinds that pass a test.
func Names(test Test) (names []string) {
	for _, k := range Default() {
		if test == nil || test(k) == "" {
			names = append(names, k.Name)
		}
	}
	return names
}

// Lookup returns the kind in the table that has the given name, in any letter case, if
// it passes the test.
func Lookup(table []*Kind, name string, test Test) (*Kind, error) {
	if own, err := catalog.ParseKind(name); err == nil { // which knows other names for them
		name = own.String()
	}
	i := slices.IndexFunc(table, func(k *Kind) bool { return strings.EqualFold(k.Name, name) })
	if i < 0 {
		_, err := cli.OneOf("kind", name, Names(test)...)
		return nil, err
	}
	if test != nil && test(table[i]) != "" {
		return nil, cli.Usagef("the kind %s %s; want one of %s", table[i].Name, test(table[i]), strings.Join(Names(test), ", "))
	}
	return table[i], nil
}
