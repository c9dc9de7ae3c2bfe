package main

import (
	"strings"

	"github.com/idmint/idmint/bench/internal/report"
)

// panels are the parts of the chart. Each has calls that do the same work.
var panels = []struct{ title, group, ours, peers string }{
	{"A sortable id of 8 to 12 bytes, in a loop", "Mint", "lustid.New short.New", "xid.New kid.New"},
	{
		"A sortable id of 16 to 20 bytes, in a loop", "Mint", "uuid.NewV7",
		"pscheid92.Pool.NewV7 pscheid92.NewV7 flexstack.NewV7 google.NewV7 google.NewV7-pool gofrs.NewV7 std.NewV7 ulid.Make ksuid.New",
	},
	{
		"A random UUID, in a loop", "Mint", "uuid.NewV4",
		"pscheid92.Pool.NewV4 pscheid92.NewV4 flexstack.NewV4 google.New google.New-pool gofrs.NewV4 std.NewV4",
	},
	{"One id a tick, with the timer's own cost", "OnePerTick", "lustid.New short.New snowflake.Next uuid.NewV7", "plain.New xid.New kid.New pscheid92.Pool.NewV7 google.NewV7"},
	{"Parsing a UUID", "Text", "uuid.Parse", "flexstack.Parse pscheid92.Parse google.Parse"},
}

func (r *results) draw() error {
	var drawn []report.Panel
	for _, p := range panels {
		panel := report.Panel{Title: p.title}
		for i, names := range []string{p.ours, p.peers} {
			for name := range strings.FieldsSeq(names) {
				if r.samples[key{p.group + "/" + name, 1, "ns/op"}] != nil {
					panel.Bars = append(panel.Bars, report.Bar{Label: name, Value: r.ns(p.group+"/"+name, 1), Ours: i == 0})
				}
			}
		}
		drawn = append(drawn, panel)
	}
	return report.Panels("speed.png", "ns", drawn)
}
