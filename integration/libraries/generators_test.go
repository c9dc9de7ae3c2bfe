//go:build unix

package libraries

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// generators are the table's rows for the libraries that generate code.
// They start with "go run": "go tool" ignores the compiler flags in GOFLAGS, and would build every package a second time.
var generators = map[string]func(*testing.T) map[string]verdict{
	"gqlgen": func(t *testing.T) map[string]verdict { return runProject(t, "gqlgen", works) },

	// Without an override, sqlc generates a field of the column's type, which takes no id.
	"sqlc": func(t *testing.T) map[string]verdict { return runProject(t, "sqlc", failsLoudly) },

	"ent": func(t *testing.T) map[string]verdict {
		row := runProject(t, "ent", works)
		const target = "./ent/generic/generated"
		defer os.RemoveAll(target)
		out, err := goCommand(t, "run", "entgo.io/ent/cmd/ent", "generate", "--target", target, "./ent/generic")
		if t.Log(out); err == nil || !strings.Contains(out, "format file") {
			t.Errorf("ent took a generic type: %v: %s", err, out)
		}
		for _, s := range subjects {
			if s.generic {
				row[s.heading] = failsLoudly
			}
		}
		return row
	},
}

func goCommand(t *testing.T, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+postgresURL(t))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// runProject generates a project's code and runs its test, which has a subtest for each
// heading. It gives the verdict to those that pass.
func runProject(t *testing.T, folder string, v verdict) map[string]verdict {
	out, err := goCommand(t, "generate", "./"+folder)
	if err == nil {
		out, err = goCommand(t, "test", "-tags", "generated", "-count", "1", "-v", "./"+folder)
	}
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	row := map[string]verdict{}
	for _, m := range regexp.MustCompile(`--- PASS: TestTypes/(\S+)`).FindAllStringSubmatch(out, -1) {
		row[m[1]] = v
	}
	return row
}
