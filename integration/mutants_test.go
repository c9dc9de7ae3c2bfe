//go:build unix

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A mutant is a fault that is planted in the library, and the test that must find it.
type mutant struct {
	name          string
	file          string
	sound, broken string // in broken, ON is true while this mutant is the one being tried
	pkg, test     string
}

var mutants = slices.Concat(engineMutants, fleetMutants, storeMutants, maskMutants)

// TestMutants plants all the faults at once, each behind a switch, so that a package's
// tests are built only once.
func TestMutants(t *testing.T) {
	overlay, binaries := plant(t), map[string]string{}
	for _, m := range mutants {
		if binaries[m.pkg] == "" {
			binaries[m.pkg] = filepath.Join(t.TempDir(), "test")
			build := exec.CommandContext(t.Context(), "go", "test", "-C", "..", "-c", "-vet=off", "-overlay", overlay, "-o", binaries[m.pkg], "./"+m.pkg)
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
	}
	run := func(m mutant, on string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), binaries[m.pkg], append(args, "-test.failfast", "-test.run", "^"+m.test)...)
		cmd.Env = append(os.Environ(), "IDMINT_MUTANT="+on)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	passed := map[string]bool{}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			if !passed[m.test] {
				if out, err := run(m, "", "-test.short"); err != nil {
					t.Fatalf("%s fails without the fault: %v\n%s", m.test, err, out)
				}
				passed[m.test] = true
			}
			want, args := "--- FAIL: "+m.test, []string(nil)
			if m.test == simulation {
				want, args = "duplicate: ", []string{"-duplicates-only"}
			}
			if out, err := run(m, m.name, args...); err == nil || !strings.Contains(out, want) {
				t.Errorf("%s did not find the fault: %v\n%s", m.test, err, out)
			} else {
				t.Logf("%.300s", out)
			}
		})
	}
}

// plant returns an overlay of the library with every mutant in it.
func plant(t *testing.T) string {
	sources := map[string]string{}
	for i, m := range mutants {
		path := must(filepath.Abs(filepath.Join("..", m.file)))(t)
		if sources[path] == "" {
			sources[path] = string(must(os.ReadFile(path))(t))
		}
		if strings.Count(sources[path], m.sound) != 1 {
			t.Fatalf("%s no longer has %q exactly once", m.file, m.sound)
		}
		on := fmt.Sprint("mutant", i)
		sources[path] = strings.Replace(sources[path], m.sound, strings.ReplaceAll(m.broken, "ON", on), 1)

		switches := filepath.Join(filepath.Dir(path), "mutants.go")
		if sources[switches] == "" {
			sources[switches] = regexp.MustCompile(`(?m)^package \w+\n`).FindString(sources[path]) + "import \"os\"\n"
		}
		sources[switches] += fmt.Sprintf("var %s = os.Getenv(\"IDMINT_MUTANT\") == %q\n", on, m.name)
	}
	files := map[string]string{}
	for path, source := range sources {
		files[path] = filepath.Join(t.TempDir(), "mutant.go")
		check(t, os.WriteFile(files[path], []byte(source), 0o600))
	}
	return overlayFile(t, files)
}
