package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/idmint/idmint/fleet/internal/inode"
	"github.com/idmint/idmint/fleet/internal/limits"
)

// markerName is an empty file in each namespace's folder. Nothing writes it, so it
// changes only when the folder is copied.
const markerName = "identity"

// Identity implements [github.com/idmint/idmint/fleet.IdentityStore]. It changes when the
// namespace's folder is replaced by a copy, and not when the host restarts.
//
// It stays the same if only the records are replaced, as rsync does, or if the file
// system is rolled back to a snapshot. On Windows, it also stays the same if the files
// are overwritten without being deleted first.
func (s *Store) Identity(ctx context.Context, namespace, recorded string) (identity string, age time.Duration, err error) {
	if err := errors.Join(ctx.Err(), limits.CheckNamespace(namespace)); err != nil {
		return "", 0, err
	}
	marker := filepath.Join(s.path(namespace), markerName)
	info, err := inode.Stat(marker)
	if errors.Is(err, fs.ErrNotExist) {
		age = inode.Quiet(filepath.Dir(marker)) // before the marker disturbs it
		if err = createMarker(marker); err == nil {
			info, err = inode.Stat(marker)
		}
	}
	if err != nil {
		return "", 0, wrap(err)
	}
	if identity = fmt.Sprintf("%d %d", info.Number, info.Changed.UnixNano()); identity != recorded && age == 0 {
		age = inode.Quiet(marker)
	}
	return identity, age, nil
}

// createMarker leaves a marker that exists untouched.
func createMarker(path string) error {
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	return f.Close()
}
