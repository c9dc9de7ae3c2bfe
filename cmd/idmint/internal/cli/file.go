package cli

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// createBeside creates a new file in the folder of path, with the permissions of path if that exists.
func createBeside(path string) (*os.File, error) {
	mode := os.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".idmint-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

// HoldFor holds all output back until [Output.Finish], which can put it in the file at path.
func (o *Output) HoldFor(path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return Usagef("--output: %q is no regular file", path)
	}
	file, err := createBeside(path)
	if err != nil {
		return Usagef("--output: %q cannot be written: %w", path, Cause(err))
	}
	_ = os.Remove(file.Name()) // so that a killed run leaves nothing behind; Windows refuses, and Finish tries again
	*o = *NewOutput(file, o.stderr)
	o.heldFor = path
	return nil
}

// Finish follows Close. If output was held back, it replaces the file at once if keep is set, and
// otherwise leaves the file as it was.
func (o *Output) Finish(keep bool) error {
	if o.heldFor == "" {
		return nil
	}
	defer os.RemoveAll(o.stdout.Name())
	defer o.stdout.Close()
	if !keep {
		o.Warn(o.heldFor + " was not written")
		return nil
	}
	file, err := createBeside(o.heldFor)
	if err != nil {
		return err
	}
	defer os.RemoveAll(file.Name())
	if _, err = o.stdout.Seek(0, io.SeekStart); err == nil {
		_, err = io.Copy(file, o.stdout)
	}
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), o.heldFor)
}
