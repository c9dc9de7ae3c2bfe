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
	return fmt.Errorf("filestore: %w", err)
}

// path names a namespace's folder. It escapes all but a-z, 0-9 and '-', so that no name
// is a path, and none is another's on a file system that ignores case or normalises Unicode.
func (s *Store) path(namespace string) string {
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
		if err == nil && s.path(name) == filepath.Join(s.dir, entry.Name()) {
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
	err = s.inNamespace(namespace, func(d folder) (err error) {
		value, found, err = d.readFile(key + recordSuffix)
		return err
	})
	return value, found, err
}

// inNamespace calls f with a namespace's folder. If there is none, it does nothing.
func (s *Store) inNamespace(namespace string, f func(folder) error) error {
	dir := s.path(namespace)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := inFolder(dir, f); err != nil {
		return fmt.Errorf("filestore: in %s: %w", dir, err)
	}
	return nil
}

// List returns the values of a namespace's records by key.
func (s *Store) List(ctx context.Context, namespace string) (map[string]string, error) {
	if err := errors.Join(ctx.Err(), limits.CheckNamespace(namespace)); err != nil {
		return nil, err
	}
	values := map[string]string{}
	err := s.inNamespace(namespace, func(d folder) error {
		f, err := d.openFile(".", os.O_RDONLY)
		if err != nil {
			return err
		}
		names, err := f.Readdirnames(0)
		if err = errors.Join(err, f.Close()); err != nil {
			return err
		}
		for _, name := range names {
			key, ok := strings.CutSuffix(name, recordSuffix)
			if !ok || strings.HasPrefix(key, ".") { // such as the "._" files that macOS leaves
				continue
			}
			if value, found, err := d.readFile(name); err != nil {
				return err
			} else if found {
				values[key] = value
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// Locate returns the path of a record's file.
func (s *Store) Locate(namespace, key string) string {
	return filepath.Join(s.path(namespace), key+recordSuffix)
}

// CompareAndSwap sets a record to value if it now has the value old, or, for an empty
// old, if it does not exist.
func (s *Store) CompareAndSwap(ctx context.Context, namespace, key, old, value string) (swapped bool, err error) {
	if err := errors.Join(ctx.Err(), limits.CheckRecord(namespace, key, value)); err != nil {
		return false, err
	}
	if old == "" {
		if err := makeDir(s.path(namespace)); err != nil {
			return false, wrap(err)
		}
	}
	err = s.inNamespace(namespace, func(d folder) error {
		held, err := d.lock(ctx, key+".lock")
		if err != nil {
			return err
		}
		defer unlock(held)
		current, found, err := d.readFile(key + recordSuffix)
		if err != nil || current != old || found != (old != "") {
			return err
		}
		err = d.replaceFile(key+recordSuffix, key+".tmp", value)
		swapped = err == nil
		return err
	})
	return swapped, err
}
