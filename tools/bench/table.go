package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// sample holds one figure from each run.
type sample []float64

func (s sample) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s sample) String() string {
	if len(s) == 1 {
		return figure(s[0])
	}
	return fmt.Sprintf("%s (%s–%s)", figure(s.median()), figure(slices.Min(s)), figure(slices.Max(s)))
}

// over divides run by run, since runs of one round met the same conditions.
// The shorter sample is used again from its start.
func (s sample) over(other sample) sample {
	ratios := make(sample, max(len(s), len(other)))
	for i := range ratios {
		ratios[i] = s[i%len(s)] / other[i%len(other)]
	}
	return ratios
}

// figure keeps about three significant digits.
func figure(x float64) string {
	switch {
	case math.Abs(x) >= 100:
		return plain.Number(int64(math.Round(x)))
	case math.Abs(x) >= 10:
		return strconv.FormatFloat(x, 'f', 1, 64)
	case math.Abs(x) >= 0.1:
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 3, 64)
}

func printTable(title string, header []string, rows [][]string) {
	fmt.Printf("### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		row = append(row, make([]string, len(header)-len(row))...)
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
	fmt.Println()
}

// atLeast records a result for the closing table.
func (b *bench) atLeast(work string, got sample, goal float64, unit string) {
	b.addTarget(work, got.String()+unit, fmt.Sprint("at least ", goal, unit), got.median() >= goal)
}

func (b *bench) under(work string, got sample, goal float64, unit string) {
	b.addTarget(work, got.String()+unit, fmt.Sprint("under ", goal, unit), got.median() < goal)
}

func (b *bench) addTarget(work, got, goal string, met bool) {
	verdict := "met"
	if !met {
		verdict = "**missed**"
	}
	b.targets = append(b.targets, []string{work, got, goal, verdict})
}

func (b *bench) printTargets() {
	if len(b.targets) > 0 {
		printTable("Targets", []string{"Work", "Measured", "Target", "Result"}, b.targets)
	}
}
