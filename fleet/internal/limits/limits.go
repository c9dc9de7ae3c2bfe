// Package limits holds the rules for the names that a store must keep apart.
package limits

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
)

// The longest namespace, key and value, in bytes.
const (
	Namespace = 80 // with every byte escaped, it still fits a file name
	Key       = 32
	Value     = 1024
)

// CheckNamespace returns an [idmint.ErrOption] unless every store can hold namespace.
func CheckNamespace(namespace string) error {
	if namespace == "" || len(namespace) > Namespace || !utf8.ValidString(namespace) ||
		strings.ContainsFunc(namespace, unicode.IsControl) {
		return fmt.Errorf("fleet: %w: the namespace is %s, want 1 to %d bytes of UTF-8 without control characters",
			idmint.ErrOption, codec.Quote(namespace), Namespace)
	}
	return nil
}

// CheckRecord is CheckNamespace for a whole record.
func CheckRecord(namespace, key, value string) error {
	if key == "" || len(key) > Key || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return fmt.Errorf("fleet: %w: the key is %s, want 1 to %d of a-z and 0-9", idmint.ErrOption, codec.Quote(key), Key)
	}
	if len(value) > Value {
		return fmt.Errorf("fleet: %w: the value has %d bytes, want at most %d", idmint.ErrOption, len(value), Value)
	}
	return CheckNamespace(namespace)
}
