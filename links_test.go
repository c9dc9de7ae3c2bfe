package idmint_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/idtest"
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	var (
		code        = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
		link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
		heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
		punctuation = regexp.MustCompile(`[^\w -]`)
	)
	for _, page := range slices.Concat(idtest.Must(filepath.Glob("*.md")), idtest.Must(filepath.Glob("docs/*.md"))) {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(string(idtest.Must(os.ReadFile(page))), ""), -1) {
			target, anchor := page, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			isAnchor := func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(idtest.Must(os.ReadFile(target))), -1), isAnchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
