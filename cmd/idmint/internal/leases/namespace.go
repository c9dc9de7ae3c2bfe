package leases

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/internal/format"
)

// A Namespace is the flag --namespace. It is empty only if the flag was not given.
type Namespace string

// AddFlag adds --namespace, which refuses a name that package fleet would refuse.
func (n *Namespace) AddFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(cli.Parsed(n, "name", func(s string) (Namespace, error) {
		if s == "" || len(s) > 80 || !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) {
			return "", errors.New("want 1 to 80 bytes of UTF-8 without control characters")
		}
		return Namespace(s), nil
	}), "namespace", usage)
}

// defaultNamespace returns the namespace for f in a folder that is used without --namespace. Like the
// default folder, it must never change.
func defaultNamespace(f *format.Format) string {
	name := fmt.Sprintf("%s-%d-%d-%d-%dns-%s", f.Name, f.TimeBits, f.WorkerBits, f.CounterBits, f.Tick.Nanoseconds(),
		f.Epoch.Format("20060102t150405.999999999"))
	if f.WorkerLast {
		name += "-last"
	}
	return name
}

func isDefaultNamespace(name string) bool {
	return regexp.MustCompile(`^(lustid|snowflake)(-\d+){4}ns-`).MatchString(name)
}

// WorkerBits is the flag --worker-bits.
type WorkerBits int

// AddFlag adds --worker-bits, with package fleet's default.
func (b *WorkerBits) AddFlag(cmd *cobra.Command) {
	*b = 10
	cmd.Flags().Var(cli.Decimal(b), "worker-bits", "bits of a LUSTID for its worker, as in the fleet's Options")
}

// Format returns the format of a fleet that makes the kind l.
func (b *WorkerBits) Format(cmd *cobra.Command, l *kinds.Library) (*format.Format, error) {
	if l.Kind != catalog.LUSTID {
		return &l.Format, cli.OnlyFor(cmd, false, "lustid; a Snowflake's widths are in --layout", "worker-bits")
	}
	if *b < 1 || *b > format.LUSTIDMaxWorkerBits {
		return nil, cli.Usagef("--worker-bits is %d, want 1 to %d", *b, format.LUSTIDMaxWorkerBits)
	}
	f, err := format.LUSTIDWithWorkers(int(*b))
	return &f, err
}
