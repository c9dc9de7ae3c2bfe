package main

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"idmint": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("IDMINT_STORE", env.WorkDir+"/leases")
			env.Setenv("TZ", "Asia/Tokyo") // which must change nothing
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARG… runs idmint and checks its exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := 0
				if exit := (*exec.ExitError)(nil); errors.As(ts.Exec("idmint", args[1:]...), &exit) {
					got = exit.ExitCode()
				}
				if strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
			// rising FILE checks that each line sorts after the one before.
			"rising": func(ts *testscript.TestScript, _ bool, args []string) {
				lines := strings.Fields(ts.ReadFile(args[0]))
				if n := len(lines); n < 2 || !slices.IsSorted(lines) || len(slices.Compact(lines)) != n {
					ts.Fatalf("the lines of %s do not rise", args[0])
				}
			},
		},
	})
}
