package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/bench/internal/report"
)

// A target is a least ratio of a peer's time to ours, at one CPU and at two.
type target struct {
	what  string
	ours  string
	peers []string // the fastest counts
	ns    float64  // in place of peers: the time for an id at the format's ceiling
	least [2]float64
}

var targets = []target{
	{"`lustid.New` against `xid.New`", "Mint/lustid.New", []string{"Mint/xid.New"}, 0, [2]float64{3, 2}},
	{"`short.New` against `xid.New`", "Mint/short.New", []string{"Mint/xid.New"}, 0, [2]float64{2, 2}},
	{
		"`uuid.NewV7` against the fastest peer's", "Mint/uuid.NewV7",
		[]string{"Mint/google.NewV7", "Mint/google.NewV7-pool", "Mint/gofrs.NewV7", "Mint/std.NewV7"}, 0, [2]float64{4, 4},
	},
	{"`uuid.NewV4` against a bare `crypto/rand` read", "Mint/uuid.NewV4", []string{"Mint/floor.crypto-rand"}, 0, [2]float64{1 / 1.1, 1 / 1.1}},
	{"Snowflake `Next` against 4,096,000 a second", "Mint/snowflake.Next", nil, 1e9 / 4096e3, [2]float64{0.99, 0.99}},
	{"LUSTID `Fill` against 233 million a second", "Fill/lustid", nil, 4e6 / (1 << 22 / 4.5), [2]float64{0.8, 0.8}},
	{"`base62.Append` against a plain loop", "Text/base62.Append", []string{"Text/plain.Append"}, 0, [2]float64{2.5, 2.5}},
	{"`uuid.Parse` against google/uuid", "Text/uuid.Parse", []string{"Text/google.Parse"}, 0, [2]float64{1.5, 1.5}},
	{"`UUID.String` against google/uuid", "Text/uuid.String", []string{"Text/google.String"}, 0, [2]float64{1.5, 1.5}},
	{"One LUSTID a tick against google/uuid's v7", "OnePerTick/lustid.New", []string{"OnePerTick/google.NewV7"}, 0, [2]float64{1, 1}},
	{"One Short a tick, likewise", "OnePerTick/short.New", []string{"OnePerTick/google.NewV7"}, 0, [2]float64{1, 1}},
	{"One UUIDv7 a tick, likewise", "OnePerTick/uuid.NewV7", []string{"OnePerTick/google.NewV7"}, 0, [2]float64{1, 1}},
	{"One Snowflake a tick, likewise", "OnePerTick/snowflake.Next", []string{"OnePerTick/google.NewV7"}, 0, [2]float64{1, 1}},
	{"A leased Snowflake against an unleased one", "Lease/snowflake.leased", []string{"Lease/snowflake.unleased"}, 0, [2]float64{1 / 1.2, 1 / 1.2}},
	{"A leased LUSTID against an unleased one", "Lease/lustid.leased", []string{"Lease/lustid.unleased"}, 0, [2]float64{1 / 1.2, 1 / 1.2}},
}

// ratio returns the median of the rounds' ratios, which a drift in the machine's speed
// disturbs less than it would the ratio of the medians.
func (r *results) ratio(t target, cpus int) string {
	ratios := slices.Clone(r.samples[key{t.ours, cpus, "ns/op"}])
	theirs := slices.Repeat([]float64{t.ns}, len(ratios))
	if peers := slices.DeleteFunc(slices.Clone(t.peers), func(p string) bool { return r.samples[key{p, cpus, "ns/op"}] == nil }); len(peers) > 0 {
		fastest := slices.MinFunc(peers, func(a, b string) int { return cmp.Compare(r.ns(a, cpus), r.ns(b, cpus)) })
		theirs = r.samples[key{fastest, cpus, "ns/op"}]
	}
	for round := range ratios {
		ratios[round] = theirs[round] / ratios[round]
	}
	s := summarise(ratios)
	cell := fmt.Sprintf("%.2f× ±%s", s.Center, s.PctRangeString())
	if s.Center < t.least[cpus-1] {
		return "**" + cell + ", missed**"
	}
	return cell
}

// group returns the benchmarks under a prefix, without it.
func (r *results) group(prefix string) (names []string) {
	for _, name := range r.names {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

func figure(v float64) string {
	if v < 10 {
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.0f", v)
}

func (r *results) publish(rounds int) error {
	var s report.Section
	s.Paragraph("Medians of %d rounds on %s.", rounds, report.Machine())
	s.Table("Speed, as a multiple of the other's", "Target", "1 CPU", "2 CPUs")
	for _, t := range targets {
		wanted := slices.Compact([]string{fmt.Sprintf("%.2g×", t.least[0]), fmt.Sprintf("%.2g×", t.least[1])})
		s.Row(t.what, strings.Join(wanted, ", "), r.ratio(t, 1), r.ratio(t, 2))
	}

	s.Paragraph("![Time for one id, by library](speed.png)")
	spread := func(name string, cpus int) string {
		summary := r.summary(name, cpus, "ns/op")
		return figure(summary.Center) + " ±" + summary.PctRangeString()
	}
	s.Table("Nanoseconds for one", "1 CPU", "2 CPUs", "Allocations")
	for _, prefix := range []string{"Mint/", "Fill/", "Lease/", "Text/"} {
		for _, name := range r.group(prefix) {
			name = prefix + name
			s.Row(name, spread(name, 1), spread(name, 2), fmt.Sprint(r.summary(name, 1, "allocs/op").Center))
		}
	}

	s.Table("Nanoseconds, with the timer's own", "One a tick", "p99.9 under full load", "Worst under full load")
	for _, name := range r.group("Latency/") {
		worst := slices.Max(r.samples[key{"Latency/" + name, 2, "worst-ns"}])
		s.Row(name, spread("OnePerTick/"+name, 1), figure(r.summary("Latency/"+name, 2, "p99.9-ns").Center), figure(worst))
	}
	s.Paragraph("With 1,000 of 1,024 workers taken, joining a file store took %.0f round trips, and %.0f ms with the `Close`.",
		r.summary("Join", 2, "round-trips").Center, r.ns("Join", 2)/1e6)

	// Sonyflake's 25,600 ids a second would flatten every other bar.
	labels := slices.DeleteFunc(r.group("Mint/"), func(name string) bool { return name == "sonyflake.NextID" })
	series := [2]report.Series{{Name: "1 CPU"}, {Name: "2 CPUs"}}
	for i := range series {
		for _, name := range labels {
			series[i].Values = append(series[i].Values, r.ns("Mint/"+name, i+1))
		}
	}
	if err := report.Chart("speed.png", "Time for one id (shorter is faster)", "nanoseconds", labels, series); err != nil {
		return err
	}
	return s.Publish("speed")
}
