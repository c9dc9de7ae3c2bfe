package main

import (
	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/cli"
)

// commands returns the subcommands. Each is in the file of its name.
func commands(env *cli.Env) []*cobra.Command {
	return []*cobra.Command{
		adoptCommand(env),
		backfillCommand(env),
		convertCommand(env),
		findCommand(env),
		inspectCommand(env),
		maskCommand(env),
		newCommand(env),
		oddsCommand(env),
		rangeCommand(env),
		schemaCommand(env),
		serveCommand(env),
		unmaskCommand(env),
		workersCommand(env),
	}
}
