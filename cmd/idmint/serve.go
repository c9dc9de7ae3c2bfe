package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/catalog"
	"github.com/idmint/idmint/cmd/idmint/internal/cli"
	"github.com/idmint/idmint/cmd/idmint/internal/kinds"
	"github.com/idmint/idmint/cmd/idmint/internal/leases"
	"github.com/idmint/idmint/cmd/idmint/internal/service"
)

const tokenVariable = "IDMINT_SERVE_TOKEN"

func serveCommand(env *cli.Env) *cobra.Command {
	var (
		t                 kinds.Target
		lease             leases.Flags
		listen, tokenFile string
	)
	cmd := &cobra.Command{
		Use:   "serve [KIND]",
		Short: "Hand out ids over HTTP, to programs in any language",
		Long: fmt.Sprintf(`Hand out ids over HTTP. KIND is lustid (the default) or snowflake. Each copy of the service
leases a worker, so copies that share a store and a namespace never make the same id.

  POST /v1/ids   takes n (1 to %d), format and prefix in the URL
  GET /ready     gives 200 while there is a lease, and needs no token
  GET /metrics   is for Prometheus

To listen on any address but loopback, give a token in $%s or --token-file.
Clients send it as "Authorization: Bearer TOKEN". A client has 5 seconds to send its request,
and 10 more to take the reply. On SIGTERM the service finishes its requests, and hands back
its worker.

%s`, service.MaxIDs, tokenVariable, leases.Help),
		Example: `  idmint serve
  curl -X POST 'localhost:7410/v1/ids?n=2'
  idmint serve snowflake --layout js --namespace orders --listen :7410 --token-file /run/secrets/idmint`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cli.CompleteArgs(kinds.Names(kinds.Leased)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.Resolve(cmd, append(args, catalog.LUSTID.String())[0], kinds.Leased); err != nil {
				return err
			}
			token, err := readToken(cmd, tokenFile)
			if err != nil {
				return cli.Usagef("%w", err)
			}
			addr, err := listenAddress(listen, token)
			if err != nil {
				return err
			}
			if os.Getenv("GOGC") == "" { // the heap is so small that the default would collect it every few milliseconds
				debug.SetGCPercent(400)
			}
			// Until there is a lease the port stays closed, so clients go to another copy at once.
			return withWorker(cmd, &lease, t.Kind.Library, func(ctx context.Context, f *leases.Fleet, g leases.Generator) error {
				l, err := net.ListenTCP("tcp", addr)
				if err != nil {
					return err
				}
				env.Out.Warn(fmt.Sprintf("serving %s ids on http://%s", t.Kind.Name, l.Addr()))
				env.Out.Warn("the worker is leased in " + f.Name + ", which every writer of the same tables must share")
				s := service.Service{Generator: g, Namespace: f.Namespace, Target: t, Token: token, Logger: f.Options.Logger}
				return s.Serve(ctx, l)
			})
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:7410", "the `address` to listen on; port 0 takes a free one")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "the `file` that holds the token (default: $"+tokenVariable+")")
	_ = cmd.MarkFlagFilename("token-file") // fails only for a missing flag
	lease.Add(cmd)
	t.AddFlags(cmd)
	cmd.Flag("format").Usage = "how to write ids, unless a request says (default int)"
	return cmd
}

// listenAddress resolves the address once, so that the one that is checked is the one that is used.
func listenAddress(listen string, token service.Token) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", listen)
	switch {
	case listen == "":
		return nil, cli.Usagef("--listen is empty; want HOST:PORT")
	case err != nil:
		return nil, cli.Usagef("--listen: %w; want HOST:PORT", err)
	case !token.Protects(addr):
		return nil, cli.Usagef("other hosts can reach %s, so give a token in $%s or --token-file", addr, tokenVariable)
	}
	return addr, nil
}

// readToken returns the zero Token only if neither the flag nor the variable was given.
func readToken(cmd *cobra.Command, path string) (service.Token, error) {
	text, set := os.LookupEnv(tokenVariable)
	if cmd.Flags().Changed("token-file") {
		var err error
		if text, err = readSecret(path, 2*service.MaxTokenLen); err != nil {
			return service.Token{}, fmt.Errorf("--token-file: %w", err)
		}
	} else if !set {
		return service.Token{}, nil
	}
	return service.ParseToken(text)
}
