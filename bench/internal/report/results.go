package report

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Results are one benchmark's rows of the table in performance.md.
type Results struct{ rows strings.Builder }

// Add adds a row: our work, the peer that it is compared with, and the result.
func (r *Results) Add(work, peer, format string, args ...any) {
	fmt.Fprintf(&r.rows, "| %s | %s | %s |\n", work, peer, fmt.Sprintf(format, args...))
}

// Publish prints the rows, and puts them under the table's heading for the named benchmark.
func (r *Results) Publish(name string) error {
	rows := fmt.Sprintf("| **`./%s`** | %s | |\n%s", name, machine(), &r.rows)
	fmt.Print(rows)
	path := filepath.Join(docs, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	old := regexp.MustCompile(`(?m)^\| \*\*.\./` + name + `.\*\*.*\n(\| [^*].*\n)*`).FindIndex(page)
	if old == nil {
		return fmt.Errorf("%s has no heading for ./%s", path, name)
	}
	return os.WriteFile(path, slices.Concat(page[:old[0]], []byte(rows), page[old[1]:]), 0o644)
}
