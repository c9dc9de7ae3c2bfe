// Speed runs the benchmarks of package bench in rounds, so that idmint and its peers
// meet the same noise, and writes their medians into the docs.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

func main() {
	rounds := flag.Int("rounds", 25, "how many times to run every benchmark")
	flag.Parse()
	if err := run(*rounds); err != nil {
		log.Fatal(err)
	}
}

func run(rounds int) error {
	var raw bytes.Buffer
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		for _, args := range [][]string{{"-bench", "Mint|OnePerTick|Text|Lease"}, {"-bench", "Portable", "-tags", "purego"}} {
			out, err := exec.Command("go", append([]string{"test", "-run", "^$", "-cpu", "1,2", "-benchtime", "60ms"}, args...)...).CombinedOutput()
			if err != nil {
				return fmt.Errorf("%w: %s", err, out)
			}
			raw.Write(out)
		}
	}
	if err := benchstat(raw.Bytes()); err != nil {
		return err
	}
	r, err := parse(raw.Bytes())
	if err != nil {
		return err
	}
	return r.publish()
}

// benchstat prints every result with its confidence interval.
func benchstat(raw []byte) error {
	dir, err := os.MkdirTemp("", "idmint-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "results")
	if err := os.WriteFile(file, raw, 0o600); err != nil {
		return err
	}
	cmd := exec.Command("go", "tool", "benchstat", "-col", "/gomaxprocs", "-filter", ".unit:ns/op", file)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

type key struct {
	name string // such as Mint/xid.New
	cpus int
	unit string
}

type results struct {
	samples map[key][]float64
}

func parse(raw []byte) (*results, error) {
	r := &results{samples: map[key][]float64{}}
	reader := benchfmt.NewReader(bytes.NewReader(raw), "results")
	for reader.Scan() {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		name, two := strings.CutSuffix(result.Name.String(), "-2")
		for _, v := range result.Values {
			k, value := key{name, 1, v.Unit}, v.Value
			if two {
				k.cpus = 2
			}
			if v.OrigUnit != "" { // undo the change from nanoseconds to seconds
				k.unit, value = v.OrigUnit, v.OrigValue
			}
			if subject, ok := strings.CutSuffix(k.unit, "-ns"); ok && name == "OnePerTick" {
				k.name, k.unit = name+"/"+subject, "ns/op"
			}
			r.samples[k] = append(r.samples[k], value)
		}
	}
	return r, reader.Err()
}

// summarise returns the median and its 95% confidence interval, as benchstat computes them.
func summarise(values []float64) benchmath.Summary {
	return benchmath.AssumeNothing.Summary(benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds), 0.95)
}

func (r *results) ns(name string, cpus int) float64 {
	return summarise(r.samples[key{name, cpus, "ns/op"}]).Center
}
