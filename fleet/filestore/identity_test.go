package filestore

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/idmint/idmint/fleet/storetest"
	"github.com/idmint/idmint/internal/idtest"
)

// tick outlasts a step of the clock that stamps files.
const tick = 50 * time.Millisecond

func TestARestoreIsNoticed(t *testing.T) {
	for name, restore := range map[string]func(dir, backup string) error{
		"copied back": func(dir, backup string) error {
			return errors.Join(os.Rename(dir, dir+".lost"), os.CopyFS(dir, os.DirFS(backup)))
		},
		"moved back": func(dir, backup string) error {
			return errors.Join(os.Rename(dir, dir+".lost"), os.Rename(backup, dir))
		},
		"linked": func(dir, backup string) error {
			return errors.Join(os.Rename(dir, dir+".lost"), os.Symlink(backup, dir))
		},
		"overwritten": func(dir, backup string) error {
			for _, path := range idtest.Must(filepath.Glob(filepath.Join(backup, "*", "*", "*"))) {
				if err := os.WriteFile(dir+path[len(backup):], idtest.Must(os.ReadFile(path)), fileMode); err != nil {
					return err
				}
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && name != "copied back" {
				t.Skip("Windows keeps no time of a rename, and few users may make links")
			}
			s, backup := open(t), filepath.Join(t.TempDir(), "backup")
			parent := filepath.Dir(s.dir)
			storetest.RunLoss(t, s, func() func() {
				if err := os.CopyFS(backup, os.DirFS(parent)); err != nil {
					t.Fatal(err)
				}
				time.Sleep(4 * tick)
				return func() {
					if err := restore(parent, backup); err != nil {
						t.Fatal(err)
					}
				}
			})
		})
	}
}

// Whoever next uses a folder that has been idle should not have to wait.
func TestTheAgeOfAnIdleFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("other programs keep changing the folder for temporary files")
	}
	s := open(t)
	idtest.Must(s.CompareAndSwap(t.Context(), "a", "1", "", "value"))
	for range 2 { // without a marker, and with one
		time.Sleep(2 * tick)
		if _, age, err := s.Identity(t.Context(), "a", ""); age < tick || err != nil {
			t.Errorf("after %v, the age is %v, with the error %v", 2*tick, age, err)
		}
	}
}
