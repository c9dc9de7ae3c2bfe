package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/idmint/idmint/bench/internal/report"
)

// A comparison is one of our benchmarks beside a peer's, of the same group.
type comparison struct{ group, ours, peer string }

var comparisons = []comparison{
	{"Mint", "lustid.New", "xid.New"},
	{"Mint", "lustid.New", "kid.New"},
	{"Mint", "short.New", "xid.New"},
	{"Mint", "short.New", "kid.New"},
	{"Mint", "uuid.NewV7", "pscheid92.Pool.NewV7"},
	{"Mint", "uuid.NewV7", "std.NewV7"},
	{"Mint", "uuid.NewV7", "google.NewV7"},
	{"Mint", "uuid.NewV4", "google.New"},
	{"Mint", "uuid.NewV4", "pscheid92.Pool.NewV4"},
	{"Portable", "lustid.New", "xid.New"},
	{"Portable", "short.New", "xid.New"},
	{"Portable", "uuid.NewV7", "pscheid92.Pool.NewV7"},
	{"OnePerTick", "lustid.New", "plain.New"},
	{"OnePerTick", "short.New", "plain.New"},
	{"OnePerTick", "lustid.New", "xid.New"},
	{"OnePerTick", "uuid.NewV7", "pscheid92.Pool.NewV7"},
	{"OnePerTick", "uuid.NewV7", "google.NewV7"},
	{"Lease", "lustid.leased", "lustid.unleased"},
	{"Text", "uuid.Parse", "flexstack.Parse"},
	{"Text", "uuid.String", "flexstack.String"},
}

// manners say how a group's calls are made, if not simply in a loop.
var manners = map[string]string{"Portable": ", portable clock", "OnePerTick": ", one a tick"}

// ratio returns the median of the rounds' ratios, which a drift in the machine's speed
// disturbs less than it would the ratio of the medians.
func (r *results) ratio(c comparison, cpus int) string {
	ratios := slices.Clone(r.samples[key{c.group + "/" + c.peer, cpus, "ns/op"}])
	for round, ours := range r.samples[key{c.group + "/" + c.ours, cpus, "ns/op"}] {
		ratios[round] /= ours
	}
	s := summarise(ratios)
	return fmt.Sprintf("%.2f× ±%s", s.Center, s.PctRangeString())
}

func (r *results) publish() error {
	var table report.Results
	for _, c := range comparisons {
		if r.samples[key{c.group + "/" + c.peer, 1, "ns/op"}] != nil { // an older Go has no "std"
			table.Add("`"+c.ours+"`"+manners[c.group], "`"+c.peer+"`", "%s; %s", r.ratio(c, 1), r.ratio(c, 2))
		}
	}
	return errors.Join(r.draw(), table.Publish("speed"))
}
