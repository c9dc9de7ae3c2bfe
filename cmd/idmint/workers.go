package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/output"
	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/filestore"
	"github.com/idmint/idmint/internal/format"
)

// storeFlag is the folder of a file store.
type storeFlag string

func (f *storeFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "store", "", "`folder` of the leases (default: $IDMINT_STORE, or the user's state folder)")
	_ = cmd.MarkFlagDirname("store") // fails only for a missing flag
}

// dir returns the folder. Its default must never move, or an older and a newer release
// could lease the same worker.
func (f *storeFlag) dir() (string, error) {
	if dir := cmp.Or(string(*f), os.Getenv("IDMINT_STORE")); dir != "" {
		return dir, nil
	}
	state, err := os.Getenv("XDG_STATE_HOME"), error(nil)
	switch {
	case filepath.IsAbs(state):
	case runtime.GOOS == "windows":
		state, err = os.UserCacheDir() // %LocalAppData%, which does not roam to other hosts
	case runtime.GOOS == "darwin":
		state, err = os.UserConfigDir()
	default:
		state, err = os.UserHomeDir()
		state = filepath.Join(state, ".local", "state")
	}
	if err != nil {
		return "", fmt.Errorf("no folder for leases: %w; set --store or IDMINT_STORE", err)
	}
	return filepath.Join(state, "idmint"), nil
}

// namespaceOf names a layout's namespace. Like the folder, it must never change.
func namespaceOf(f *format.Format) string {
	name := fmt.Sprintf("snowflake-%d-%d-%d-%dns-%s", f.TimeBits, f.WorkerBits, f.CounterBits, f.Tick.Nanoseconds(),
		f.Epoch.Format("20060102t150405.999999999"))
	if f.WorkerLast {
		name += "-last"
	}
	return name
}

func (a *app) workersCommand() *cobra.Command {
	var flag storeFlag
	cmd := &cobra.Command{
		Use:   "workers",
		Short: "List the leases in a file store",
		Long: `List the leases in a file store. A worker is held until its mark, and then free.
It is ahead if its mark is so far off that a clock must have been wrong.`,
		Example: "  idmint workers --store /var/lib/shop/leases",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := flag.dir()
			if err != nil {
				return err
			}
			if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
				a.badInput = flag != "" // a folder that was named may be mistyped
				a.out.Warn("no leases: " + dir + " does not exist")
				return nil
			}
			store, err := filestore.Open(dir)
			if err != nil {
				return err
			}
			names, err := store.Namespaces()
			if err == nil && len(names) == 0 {
				a.out.Warn("no leases in " + dir)
			}
			for i, name := range names {
				ns, err := fleet.Inspect(cmd.Context(), store, name, nil)
				if err != nil {
					a.reportBad(err)
					continue
				}
				if i > 0 {
					a.out.Printf("\n")
				}
				a.printNamespace(name, ns)
			}
			return err
		},
	}
	flag.add(cmd)
	return cmd
}

func (a *app) printNamespace(name string, ns fleet.Namespace) {
	a.out.Printf("%s\n", output.Printable(name+": "+ns.Format))
	if !ns.Floor.IsZero() {
		a.out.Printf("floor: %s\n", ns.Floor.Format(time.RFC3339Nano))
	}
	const row = "%6v  %-5v  %-24s  %s\n"
	a.out.Printf(row, "WORKER", "STATE", "MARK", "HOLDER")
	for _, w := range ns.Workers {
		a.out.Printf(row, w.Number, w.State, w.Mark.Format("2006-01-02T15:04:05.000Z"), output.Printable(w.Holder))
	}
}
