// Package filestore keeps the leases of package fleet in a folder, for the processes
// of one host.
//
// The folder must outlive the processes, and must not be in use on a second host, whether
// as a copy or over a network: a host may see another's files late. The package works on
// Linux, macOS, the BSDs and Windows.
//
// Each record is a file, replaced whole, so a kill at any instant leaves the old
// value or the new. Each has its own lock, so a process that is paused while it writes
// holds up no other worker.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet/internal/limits"
)

// A record is the file DIR/ns-NAMESPACE/KEY.lease. Every later release must read it there.
const (
	namespacePrefix = "ns-" // keeps a name such as "con" from meaning something to Windows
	recordSuffix    = ".lease"
)

// A Store is a [github.com/idmint/idmint/fleet.IdentityStore] in a folder. It keeps no
// file open between calls, so it needs no closing.
type Store struct {
	dir string
}

// Open returns the store in dir, which it creates if need be.
func Open(dir string) (*Store, error) {
	if dir == "" {
		return nil, fmt.Errorf("filestore: %w: the folder's name is empty", idmint.ErrOption)
	}
	if !supported {
		return nil, fmt.Errorf("filestore: no file locks on this platform: %w", errors.ErrUnsupported)
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = makeDir(dir)
	}
	if err != nil {
		return nil, wrap(err)
	}
	return &Store{dir: dir}, nil
}

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("filestore: %w", err)
}

// folder escapes all but a-z, 0-9 and '-', so that no name is a path, and none is
// another's on a file system that ignores case or normalises Unicode.
func (s *Store) folder(namespace string) string {
	name := []byte(namespacePrefix)
	for _, c := range []byte(namespace) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02x", c)
		}
	}
	return filepath.Join(s.dir, string(name))
}

// Namespaces returns the names of the store's namespaces, sorted.
func (s *Store) Namespaces() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, wrap(err)
	}
	var names []string
	for _, entry := range entries {
		name, err := url.PathUnescape(strings.TrimPrefix(entry.Name(), namespacePrefix))
		if err == nil && s.folder(name) == filepath.Join(s.dir, entry.Name()) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Get returns a record's value, and whether the record exists.
func (s *Store) Get(ctx context.Context, namespace, key string) (value string, found bool, err error) {
	if err := errors.Join(ctx.Err(), limits.CheckRecord(namespace, key, "")); err != nil {
		return "", false, err
	}
	value, found, err = readFile(s.Locate(namespace, key))
	return value, found, wrap(err)
}

// List returns the values of a namespace's records by key.
func (s *Store) List(ctx context.Context, namespace string) (map[string]string, error) {
	if err := errors.Join(ctx.Err(), limits.CheckNamespace(namespace)); err != nil {
		return nil, err
	}
	dir, values := s.folder(namespace), map[string]string{}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return values, nil
	} else if err != nil {
		return nil, wrap(err)
	}
	for _, entry := range entries {
		key, ok := strings.CutSuffix(entry.Name(), recordSuffix)
		if !ok || strings.HasPrefix(key, ".") { // such as the "._" files that macOS leaves
			continue
		}
		value, found, err := readFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, wrap(err)
		}
		if found {
			values[key] = value
		}
	}
	return values, nil
}

// Locate returns the path of a record's file.
func (s *Store) Locate(namespace, key string) string {
	return filepath.Join(s.folder(namespace), key+recordSuffix)
}

// CompareAndSwap sets a record to value if it now has the value old, or, for an empty
// old, if it does not exist.
func (s *Store) CompareAndSwap(ctx context.Context, namespace, key, old, value string) (swapped bool, err error) {
	if err := errors.Join(ctx.Err(), limits.CheckRecord(namespace, key, value)); err != nil {
		return false, err
	}
	dir := s.folder(namespace)
	if old == "" {
		if err := makeDir(dir); err != nil {
			return false, wrap(err)
		}
	}
	path := filepath.Join(dir, key)
	held, err := lock(ctx, path+".lock")
	if errors.Is(err, fs.ErrNotExist) && old != "" {
		return false, nil
	} else if err != nil {
		return false, wrap(err)
	}
	defer unlock(held)

	current, found, err := readFile(path + recordSuffix)
	if err != nil || current != old || found != (old != "") {
		return false, wrap(err)
	}
	if err := replaceFile(path+recordSuffix, path+".tmp", value); err != nil {
		return false, wrap(err)
	}
	if err := syncDir(dir); err != nil {
		return false, wrap(err)
	}
	return true, nil
}
