package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/internal/codec"
	"github.com/idmint/idmint/internal/format"
	"github.com/idmint/idmint/internal/leasetable"
)

// A Minter is a PostgreSQL function that makes the ids of one worker of a fleet.
type Minter struct {
	Format    *format.Format // LUSTID with worker bits, or a Snowflake layout
	Namespace string         // which must be valid
	Function  string         // its name, with or without a schema

	// If Worker is nil, an installed function keeps its worker, and a new one takes 0.
	Worker *int

	// Rewind brings a function that is ahead of the clock back to it, as Worker.
	Rewind bool
}

// Write writes the script that reserves the worker and installs the function.
func (m Minter) Write(w io.Writer) error {
	s, err := m.script()
	if err != nil {
		return err
	}
	return execute(w, "mint.sql", s)
}

func (m Minter) script() (mintScript, error) {
	f := m.Format
	if err := f.CheckWorker(*cmp.Or(m.Worker, new(int))); err != nil {
		return mintScript{}, err
	}
	if f.Tick < time.Millisecond || f.Tick%time.Microsecond != 0 {
		return mintScript{}, f.OptionError("the tick is %v, but PostgreSQL needs at least 1ms, in whole microseconds", f.Tick)
	}
	// With "_seq" added, the name must fit PostgreSQL's 63 bytes.
	parts := regexp.MustCompile(`^(?:([a-z_][a-z0-9_]{0,62})\.)?([a-z_][a-z0-9_]{0,58})$`).FindStringSubmatch(m.Function)
	if parts == nil {
		return mintScript{}, fmt.Errorf("%w: the function is %s, want a name such as next_id or billing.next_id, of at most 59 of a-z, 0-9 and _",
			idmint.ErrOption, codec.Quote(m.Function))
	}
	return mintScript{Minter: m, sequence: sequence{f}, Schema: parts[1], Name: parts[2]}, nil
}

// A mintScript gives install.sql and the functions' bodies their values.
type mintScript struct {
	Minter
	sequence
	Schema, Name string
}

func (s mintScript) HomeLiteral() string {
	if s.Schema == "" {
		return "current_schema()"
	}
	return postgresString(s.Schema)
}

func (s mintScript) NamespaceLiteral() string { return postgresString(s.Namespace) }

// Purpose is kept in the function's source, where a later run of a script compares it
// with its own. Installed databases depend on its wording.
func (s mintScript) Purpose(worker string) string {
	name := `"` + s.Namespace + `"`
	if !regexp.MustCompile(`^[\w./-]+$`).MatchString(s.Namespace) {
		name = fmt.Sprintf("0x%x", s.Namespace)
	}
	return fmt.Sprintf("%v as worker %s of the namespace %s", s.Format, worker, name)
}

// PurposePattern finds the purpose in a function's source, and WorkerPattern the worker in that.
func (mintScript) PurposePattern() string { return `purpose CONSTANT text := .([^;]*).;` }
func (mintScript) WorkerPattern() string  { return ` as worker ([0-9]+) of ` }

// Layout returns the fields of a namespace's lease record that fix its format.
func (s mintScript) Layout() (string, error) {
	f := s.Format
	epoch, err := json.Marshal(f.Epoch)
	return fmt.Sprintf(`{"format": %q, "epoch": %s, "tick_ns": %d, "time_bits": %d, "worker_bits": %d, "counter_bits": %d, "worker_last": %t}`,
		f.Name, epoch, f.Tick, f.TimeBits, f.WorkerBits, f.CounterBits, f.WorkerLast), err
}

func (mintScript) LeaseTable() string {
	return strings.ReplaceAll(leasetable.Postgres(), "\n", "\n    ")
}
func (mintScript) LeaseTableLock() int64 { return leasetable.CreateLock }

// LockClass and the sequence's OID make the key of the lock for opening a tick. It is
// "idmi" in ASCII.
func (mintScript) LockClass() int32 { return 0x69646d69 }

// bodyArguments are the variables of install.sql that format() puts into the functions' bodies.
var bodyArguments = []string{
	"home", "function_name", "sequence_name", "tick_name", "reserve_name", "last_name", "lease_table",
	"fleet_namespace", "holder", "purpose", "worker", "former_workers", "first_value", "last_value",
}

func (mintScript) Arguments() string { return strings.Join(bodyArguments, ", ") }

// Quoted stands for a variable's value as a string, and Bare for that value as SQL.
func (mintScript) Quoted(variable string) string { return placeholder(variable, 'L') }
func (mintScript) Bare(variable string) string   { return placeholder(variable, 's') }

func placeholder(variable string, verb byte) string {
	return fmt.Sprintf("%%%d$%c", slices.Index(bodyArguments, variable)+1, verb)
}
