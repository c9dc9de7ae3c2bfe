// Idmint mints, inspects and converts ids. Run "idmint help" for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint"
	"github.com/idmint/idmint/cmd/idmint/internal/output"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// An app is one run of the command.
type app struct {
	in  io.Reader
	out *output.Output
	now time.Time // fixed, so that "now" and "-2h" mean the same on every line

	running  bool // the command line was understood
	badInput bool // a value was reported and skipped
}

func main() {
	reportClosedPipes()
	a := &app{in: os.Stdin, out: output.New(os.Stdout, os.Stderr), now: time.Now()}
	os.Exit(a.run(os.Args[1:]))
}

var errInterrupted = errors.New("interrupted")

// usagef returns an error for which the exit status is 2.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

type usageError struct{ error }

func (a *app) run(args []string) (status int) {
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if errors.Is(err, errInterrupted) {
		return exitInterrupted // another goroutine may be stuck in a.out
	}
	if closing := a.out.Close(); err == nil {
		a.running, err = true, closing
	}
	switch {
	case err == nil, output.IsClosedPipe(err):
		if a.badInput {
			return exitFailure
		}
		return 0
	case !a.running, errors.As(err, &usageError{}), errors.Is(err, idmint.ErrOption):
		a.out.Warn(fmt.Sprintf("%v\nRun '%s --help' for usage.", err, cmd.CommandPath()))
		return exitUsage
	}
	a.out.Warn(err.Error())
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "idmint",
		Short: "Mint, inspect and convert ids",
		Example: `  idmint new uuidv7 -n 3
  idmint inspect 0d6salhsREG
  idmint range lustid --from -2h --sql id`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.out)
	for _, cmd := range []*cobra.Command{
		a.newCommand(), a.inspectCommand(), a.convertCommand(), a.rangeCommand(), a.backfillCommand(),
		a.oddsCommand(), a.schemaCommand(), a.workersCommand(), a.maskCommand(), a.unmaskCommand(),
	} {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.running = true
			return run(cmd, args)
		}
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		root.AddCommand(cmd)
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
