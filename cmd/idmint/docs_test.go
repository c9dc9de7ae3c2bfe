//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

// TestDocs runs the terminal sessions in the docs. How long ago something was may
// differ, and so may the digits and letters of a new id.
func TestDocs(t *testing.T) {
	t.Setenv("IDMINT_STORE", t.TempDir())
	var (
		session = regexp.MustCompile("(?s)```console\n\\$ (.*?)```")
		mints   = regexp.MustCompile(`idmint (new|backfill)|cmd/idmint new`)
		ago     = regexp.MustCompile(`\((\d+ \w+ ago|just now)\)`)
		digit   = regexp.MustCompile(`[0-9A-Za-z]`)
		ran     int
	)
	for _, page := range append(idtest.Must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		for _, block := range session.FindAllStringSubmatch(string(idtest.Must(os.ReadFile(page))), -1) {
			for step := range strings.SplitSeq(strings.ReplaceAll(block[1], "\n$ ", "\n\x00"), "\x00") {
				line, want, _ := strings.Cut(step, "\n")
				out, _ := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(line, "go run ./cmd/", "", 1)).CombinedOutput() // some show a failure
				varies := ago
				if mints.MatchString(line) {
					varies = digit
				}
				if ran++; varies.ReplaceAllString(string(out), "x") != varies.ReplaceAllString(want, "x") {
					t.Errorf("%s: $ %s\n%sbut the page shows\n%s", page, line, out, want)
				}
			}
		}
	}
	if ran == 0 {
		t.Error("no terminal session was found")
	}
}
