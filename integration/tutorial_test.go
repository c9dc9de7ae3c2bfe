//go:build unix

package integration

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/idmint/idmint/integration/schema"
)

// TestTutorial follows the tutorial as one shell script. It saves each Go block under the
// name before it, runs each sh block, and expects the text blocks as the output.
func TestTutorial(t *testing.T) {
	blocks := regexp.MustCompile("(?s)(?:`(\\w+\\.go)`:\n\n)?```(\\w+)\n(.*?)```")
	script, want := "set -eo pipefail\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n", ""
	for _, block := range blocks.FindAllStringSubmatch(string(must(os.ReadFile("../docs/tutorial.md"))(t)), -1) {
		switch file, language, body := block[1], block[2], block[3]; language {
		case "go":
			script += fmt.Sprintf("cat > %s <<'END'\n%sEND\n", file, body)
		case "sh":
			script += body
		default:
			want += body
		}
	}

	dir, clone := t.TempDir(), must(filepath.Abs(".."))(t)
	check(t, os.Symlink(clone, filepath.Join(dir, "idmint")))
	free := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	check(t, free.Close())

	var errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "go install -C idmint ./cmd/idmint\n"+script+"wait\n")
	cmd.Dir, cmd.Stderr = dir, &errs
	cmd.Env = append(os.Environ(), "GOBIN="+dir+"/bin", "PATH="+dir+"/bin:"+os.Getenv("PATH"),
		"ADDR="+free.Addr().String(), "DATABASE_URL="+newDatabase(t, schema.Postgres))
	out, err := cmd.Output()
	ids := regexp.MustCompile(`ord_[0-9A-Za-z]{22}`)
	if err != nil || want == "" || ids.ReplaceAllString(string(out), "ID") != ids.ReplaceAllString(want, "ID") {
		t.Errorf("the tutorial printed\n%s\nbut shows\n%s\n%v: %s", out, want, err, &errs)
	}
}
