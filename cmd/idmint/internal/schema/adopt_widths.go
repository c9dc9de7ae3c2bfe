package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// checkWidths finds the columns that are too narrow for key's new values. It follows foreign
// keys however far they lead, and then goes by names, since many schemas have no foreign keys.
func (p *Plan) checkWidths(ctx context.Context, reader catalogReader, key column) error {
	found := []column{key}
	for i := 0; i < len(found); i++ {
		c, role := found[i], fmt.Sprintf(", which refers to %v,", key)
		referring, referred, err := reader.related(ctx, c)
		if err != nil {
			return err
		}
		if i == 0 {
			if role = ""; len(referred) > 0 {
				return obstaclef("%v takes its values from %v; adopt that table instead", c, referred[0])
			}
		}
		if c.width == narrow {
			if err := p.tooNarrow(ctx, reader, c, role, ""); err != nil {
				return err
			}
		}
		for _, next := range referring {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}

	nearby, err := reader.nearby(ctx, key)
	for _, c := range nearby {
		if c.width != narrow || !namedAfter(c.Name, key) || slices.Contains(found, c) || slices.Contains(p.unrelated, c.String()) {
			continue
		}
		_, referred, err := reader.related(ctx, c)
		if err == nil && len(referred) == 0 {
			err = p.tooNarrow(ctx, reader, c, fmt.Sprintf(", whose name suggests that it holds %v,", key),
				fmt.Sprintf(" If it holds something else, give --unrelated '%v'.", c))
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (p *Plan) tooNarrow(ctx context.Context, reader catalogReader, c column, role, otherwise string) error {
	advice, err := reader.widen(ctx, c)
	p.Obstacles = append(p.Obstacles, fmt.Sprintf("%v%s is of type %s, which is too narrow for an id.%s %s", c, role, plain(c.Type), otherwise, advice))
	return err
}

// namedAfter reports whether name is a usual one for a column that refers to key, as
// category_id, categoryId and parent_category_id are for the table categories.
func namedAfter(name string, key column) bool {
	squeeze := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	table := squeeze(key.Table)
	stems := []string{table, strings.TrimSuffix(squeeze(key.Name), "id")}
	for plural, singular := range map[string]string{"s": "", "es": "", "ies": "y", "people": "person", "children": "child"} {
		if stem, ok := strings.CutSuffix(table, plural); ok {
			stems = append(stems, stem+singular)
		}
	}
	for rest := name; rest != ""; _, rest, _ = strings.Cut(rest, "_") {
		if stem, ok := strings.CutSuffix(squeeze(rest), "id"); ok && stem != "" && slices.Contains(stems, stem) {
			return true
		}
	}
	return false
}
