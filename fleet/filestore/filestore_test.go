package filestore

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/storetest"
	"github.com/idmint/idmint/internal/idtest"
)

func open(t *testing.T) *Store {
	if !supported {
		t.Skip("no file locks on this platform")
	}
	return idtest.Must(Open(filepath.Join(t.TempDir(), "new", "folder")))
}

func TestConformance(t *testing.T) { storetest.Run(t, open(t)) }

// The paths are pinned: every later release must find its records there.
func TestNamesOnDisk(t *testing.T) {
	s := open(t)
	for namespace, folder := range map[string]string{"orders-2": "ns-orders-2", "../A": "ns-%2e%2e%2f%41"} {
		idtest.Must(s.CompareAndSwap(t.Context(), namespace, "7", "", "value"))
		if b, err := os.ReadFile(filepath.Join(s.dir, folder, "7.lease")); string(b) != "value" {
			t.Errorf("%q: the file has %q, %v", namespace, b, err)
		}
	}
	if err := os.Mkdir(filepath.Join(s.dir, "lost+found"), dirMode); err != nil {
		t.Fatal(err)
	}
	if got := idtest.Must(s.Namespaces()); !slices.Equal(got, []string{"../A", "orders-2"}) {
		t.Errorf("Namespaces() = %q", got)
	}
	_, err := s.CompareAndSwap(t.Context(), "a", "../b", "", "value")
	idtest.WantError(t, err, idmint.ErrOption, "key")
}

func TestDebrisAndDamage(t *testing.T) {
	s := open(t)
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(s.folder("a"), name), []byte(content), fileMode); err != nil {
			t.Fatal(err)
		}
	}
	join := func() error {
		g, err := fleet.LUSTID(t.Context(), s, "a", &fleet.Options{WorkerBits: 1})
		if err != nil {
			return err
		}
		return g.Close()
	}
	if err := join(); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"0.tmp", "1.tmp", "._0.lease", ".DS_Store"} {
		write(name, "half a wri")
	}
	if err := join(); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"", "\x00\x00\x00", string(make([]byte, 1<<20))} {
		write("1.lease", content)
		idtest.WantError(t, join(), fleet.ErrBadRecord, `"1"`)
		if swapped, err := s.CompareAndSwap(t.Context(), "a", "1", "", "value"); swapped || err != nil {
			t.Errorf("a damaged record was taken for an absent one: %v, %v", swapped, err)
		}
	}
}

func TestAHeldLockStopsOneRecordOnly(t *testing.T) {
	s := open(t)
	idtest.Must(s.CompareAndSwap(t.Context(), "a", "1", "", "old"))
	defer unlock(idtest.Must(lock(t.Context(), filepath.Join(s.folder("a"), "1.lock"))))

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := s.CompareAndSwap(ctx, "a", "1", "old", "new")
	idtest.WantError(t, err, context.DeadlineExceeded)
	if !idtest.Must(s.CompareAndSwap(t.Context(), "a", "2", "", "new")) || idtest.Must(s.List(t.Context(), "a"))["1"] != "old" {
		t.Error("another record could not be written, or the locked one read")
	}
}
