//go:build unix

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The simulation of package fleet must find a duplicate when any one rule is broken.
func TestSimulationCatchesBrokenRules(t *testing.T) {
	for name, m := range map[string]struct{ file, sound, broken string }{
		"ids outside the window":       {"lease.go", "ok = g.covers(tick)", "ok = g.held()"},
		"merging across a gap":         {"holder.go", "old.worker == g.worker && old.through == g.after", "old.worker == g.worker"},
		"the mark as proof":            {"holder.go", "p.token == r.Token", "p.grant.through == r.Mark"},
		"release below the last tick":  {"holder.go", "max(g.after, h.engine.Last())", "g.after"},
		"release below the last grant": {"holder.go", "max(g.after, h.engine.Last())", "h.engine.Last()"},
	} {
		t.Run(name, func(t *testing.T) {
			original := must(filepath.Abs(filepath.Join("..", "fleet", m.file)))(t)
			source := string(must(os.ReadFile(original))(t))
			if strings.Count(source, m.sound) != 1 {
				t.Fatalf("%s no longer has %q exactly once", m.file, m.sound)
			}
			mutant := filepath.Join(t.TempDir(), m.file)
			check(t, os.WriteFile(mutant, []byte(strings.Replace(source, m.sound, m.broken, 1)), 0o600))
			overlay := overlayFile(t, map[string]string{original: mutant})

			cmd := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-run", "TestSimulation", ".", "-duplicates-only")
			cmd.Dir = filepath.Dir(original)
			out, _ := cmd.CombinedOutput() // it should fail
			if t.Logf("%.200s", out); !strings.Contains(string(out), "duplicate: ") {
				t.Errorf("the simulation found no duplicate:\n%s", out)
			}
		})
	}
}
