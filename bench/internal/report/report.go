// Package report writes the benchmarks' tables and charts into the docs.
package report

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

const docs = "../docs"

// machine describes where the figures were measured.
func machine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // without it, the architecture will do
	for line := range strings.Lines(string(info)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == "model name" {
			cpu = strings.TrimSpace(value)
		}
	}
	return fmt.Sprintf("%s, %d CPUs, %s/%s, %s", cpu, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// A Series is one value for each label of a chart.
type Series struct {
	Name   string
	Values []float64
}

// Chart draws two series as horizontal bars, into a PNG file in the docs.
func Chart(file, title, unit string, labels []string, series [2]Series) error {
	const barWidth = 9
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Legend.Top = title, unit, true
	for i, s := range series {
		values := slices.Clone(s.Values)
		slices.Reverse(values) // the first label goes on top
		bars, err := plotter.NewBarChart(plotter.Values(values), barWidth)
		if err != nil {
			return err
		}
		bars.Horizontal, bars.LineStyle.Width, bars.Offset = true, 0, vg.Length(0.5-float64(i))*barWidth
		bars.Color = []color.RGBA{{0, 114, 178, 255}, {230, 159, 0, 255}}[i]

		figures := plotter.XYLabels{}
		for y, v := range values {
			figures.XYs, figures.Labels = append(figures.XYs, plotter.XY{X: v, Y: float64(y)}), append(figures.Labels, fmt.Sprintf("%.0f", v))
		}
		text, err := plotter.NewLabels(figures)
		if err != nil {
			return err
		}
		text.Offset = vg.Point{X: 3, Y: bars.Offset - 3}
		for j := range text.TextStyle {
			text.TextStyle[j].Font.Size = 8
		}
		p.Add(bars, text)
		p.Legend.Add(s.Name, bars)
	}
	labels = slices.Clone(labels)
	slices.Reverse(labels)
	p.NominalY(labels...)
	p.X.Max *= 1.05
	return p.Save(7*vg.Inch, vg.Length(70+26*len(labels)), filepath.Join(docs, file))
}
