package main

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
)

// writeRows writes the table of --by.
func (c *logsCommand) writeRows(out io.Writer) error {
	format, judged := c.out.format(), c.reading.Judged
	switch c.by {
	case "url":
		return writeTable(out, format, urlHitColumns(judged), c.result.ByURL())
	case "section":
		type row = logs.Group[string]
		return writeTable(out, format, groupColumns(judged, textField("section", func(g *row) string { return g.Key }),
			countField("urls", func(g *row) int { return c.result.URLsIn(g.Key) })), c.result.BySection())
	case "status":
		return writeTable(out, format, groupColumns(judged, statusField("status", func(g *logs.Group[int]) int { return g.Key })), c.result.ByStatus())
	case "day":
		return writeTable(out, format, groupColumns(judged, textField("day", func(g *logs.Group[logs.Day]) string { return g.Key.String() })), c.result.ByDay())
	case "rule":
		return writeTable(out, format, violationColumns(), c.violations())
	case "unlisted":
		return writeTable(out, format, programColumns(), c.reading.Unlisted())
	}
	return writeTable(out, format, botColumns(judged), c.result.Bots())
}

func (c *logsCommand) violations() []*logs.Violation {
	if !c.reading.Judged {
		return nil
	}
	return c.result.Violations()
}

func writeTable[T any](out io.Writer, format rows.Format, columns []rows.Column[T], all []T) (err error) {
	w := rows.NewWriter(out, format, columns)
	for i := 0; i < len(all) && err == nil; i++ {
		err = w.Write(&all[i])
	}
	return cmp.Or(w.Close(), err)
}

func textField[T any](name string, value func(*T) string) rows.Column[T] {
	return rows.Column[T]{Name: name, Value: func(row *T) rows.Cell { return rows.String(value(row)) }}
}

func countField[T any, N int | int64](name string, value func(*T) N) rows.Column[T] {
	return rows.Column[T]{Name: name, Right: true, Value: func(row *T) rows.Cell { return rows.Number(value(row)) }}
}

func statusField[T any](name string, value func(*T) int) rows.Column[T] {
	return rows.Column[T]{Name: name, Right: true, Value: func(row *T) rows.Cell {
		if value(row) == 0 {
			return rows.Null()
		}
		return rows.Number(value(row))
	}}
}

func momentField[T any](name string, value func(*T) time.Time) rows.Column[T] {
	return rows.Column[T]{Name: name, Detail: true, Value: func(row *T) rows.Cell {
		if value(row).IsZero() {
			return rows.Null()
		}
		return rows.String(value(row).Format(time.RFC3339))
	}}
}

func asDetail[T any](column rows.Column[T]) rows.Column[T] {
	column.Detail = true
	return column
}

// hitColumns are in every table of hits. Unless the hits were judged, forbidden is null.
func hitColumns[T any](judged bool, counts func(*T) *logs.Counts) []rows.Column[T] {
	forbidden := countField("forbidden", func(row *T) int64 { return counts(row).Forbidden })
	if !judged {
		forbidden.Detail, forbidden.Value = true, func(*T) rows.Cell { return rows.Null() }
	}
	return []rows.Column[T]{
		countField("hits", func(row *T) int64 { return counts(row).Hits() }),
		countField("verified", func(row *T) int64 { return counts(row).Verified }),
		countField("fake", func(row *T) int64 { return counts(row).Fake }),
		countField("unverified", func(row *T) int64 { return counts(row).Unverified }),
		forbidden,
		countField("bytes", func(row *T) int64 { return counts(row).Bytes }),
	}
}

func groupColumns[K cmp.Ordered](judged bool, first ...rows.Column[logs.Group[K]]) []rows.Column[logs.Group[K]] {
	return append(first, hitColumns(judged, func(g *logs.Group[K]) *logs.Counts { return &g.Counts })...)
}

func botColumns(judged bool) []rows.Column[*logs.BotResult] {
	type row = *logs.BotResult
	columns := slices.Insert(hitColumns(judged, func(b *row) *logs.Counts { return &(*b).Counts }), 1, countField("urls", func(b *row) int { return (*b).URLs }))
	columns = slices.Insert(columns, 0, textField("bot", func(b *row) string { return (*b).Bot.Token }))
	for class, name := range []string{2: "status_2xx", "status_3xx", "status_4xx", "status_5xx"} {
		if name != "" {
			columns = append(columns, asDetail(countField(name, func(b *row) int64 { return (*b).Answered(class) })))
		}
	}
	robotsHits := func(b row, counts func(*logs.RobotsAnswer) bool) (hits int64) {
		for _, answer := range b.RobotsTxt() {
			if counts(answer) {
				hits += answer.Hits
			}
		}
		return hits
	}
	return append(columns,
		countField("days", func(b *row) int { return (*b).ActiveDays() }),
		asDetail(countField("sections", func(b *row) int { return len((*b).Sections) })),
		momentField("first", func(b *row) time.Time { return (*b).First }),
		momentField("last", func(b *row) time.Time { return (*b).Last }),
		asDetail(countField("robots_hits", func(b *row) int64 { return robotsHits(*b, func(*logs.RobotsAnswer) bool { return true }) })),
		asDetail(countField("robots_errors", func(b *row) int64 { return robotsHits(*b, (*logs.RobotsAnswer).IsError) })),
		rows.Column[row]{Name: "may_ignore", Detail: true, Value: func(b *row) rows.Cell { return rows.Bool((*b).Bot.MayIgnoreRules()) }},
	)
}

func urlHitColumns(judged bool) []rows.Column[*logs.URLResult] {
	type row = *logs.URLResult
	return slices.Concat(
		[]rows.Column[row]{textField("url", func(u *row) string { return logs.Shown((*u).URL) })},
		hitColumns(judged, func(u *row) *logs.Counts { return &(*u).Counts }),
		[]rows.Column[row]{
			statusField("last_status", func(u *row) int { return (*u).LastStatus }),
			momentField("last", func(u *row) time.Time { return (*u).Last }),
		})
}

func violationColumns() []rows.Column[*logs.Violation] {
	type row = *logs.Violation
	return []rows.Column[row]{
		textField("bot", func(v *row) string { return (*v).Bot.Token }),
		countField("line", func(v *row) int { return (*v).Line }),
		textField("rule", func(v *row) string { return (*v).Rule }),
		countField("hits", func(v *row) int64 { return (*v).Hits() }),
		countField("urls", func(v *row) int { return (*v).URLs }),
		countField("verified", func(v *row) int64 { return (*v).Verified }),
		asDetail(countField("unverified", func(v *row) int64 { return (*v).Unverified })),
		asDetail(countField("forbidden", func(v *row) int64 { return (*v).Forbidden })),
		momentField("first", func(v *row) time.Time { return (*v).First }),
		momentField("last", func(v *row) time.Time { return (*v).Last }),
		{Name: "may_ignore", Value: func(v *row) rows.Cell { return rows.Bool((*v).Bot.MayIgnoreRules()) }},
		textField("example", func(v *row) string { return logs.Shown((*v).Example) }),
	}
}

func programColumns() []rows.Column[logs.Program] {
	return []rows.Column[logs.Program]{
		textField("agent", func(p *logs.Program) string { return p.Name }),
		countField("hits", func(p *logs.Program) int64 { return p.Hits }),
		countField("bytes", func(p *logs.Program) int64 { return p.Bytes }),
	}
}
