package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/output/ci"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/read/expect"
	"github.com/crawlvet/crawlvet/robots"
)

// testCommand is "crawlvet test".
type testCommand struct {
	out     formatFlags
	network networkFlags
	dialect string

	robotsName, listName string
	results, failures    []testResult
}

type testResult struct {
	want expect.Expectation
	got  verdict.Answer
}

func (r *testResult) expected() verdict.Verdict {
	if r.want.Allowed {
		return verdict.Allowed
	}
	return verdict.Blocked
}

func (r *testResult) passed() bool { return r.expected() == r.got.Verdict }

func newTestCommand() *cobra.Command {
	var c testCommand
	cmd := &cobra.Command{
		Use:   "test ROBOTS EXPECTATIONS",
		Short: "Assert the verdicts of a robots.txt, for CI",
		Long: `Assert the verdicts of a robots.txt, which is a file or a URL. Each line of
EXPECTATIONS is "allowed|blocked AGENT URL|PATH", and # starts a comment:

  allowed Googlebot /products/1
  blocked *         /cart/       # any agent that the file does not name

Exit status: 0 all hold; 1 some do not; 3 the URL was unreachable.`,
		Example: `  crawlvet test robots.txt robots.expect
  crawlvet test example.com robots.expect --format junit -o results.xml`,
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.dialect, "dialect", "", "read robots.txt in the `google|rfc` way (default: google for Google's agents)")
	c.out.register(cmd, string(ci.GitHub), string(ci.JUnit), string(ci.Markdown))
	c.network.register(cmd)
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) != 2:
		return errors.New("give a robots.txt and a file of expectations: crawlvet test ROBOTS EXPECTATIONS")
	case args[0] == "-" && args[1] == "-":
		return errors.New("standard input can be the robots.txt or the expectations, not both")
	}
	expectations, err := c.readExpectations(cmd, args[1])
	if err != nil {
		return err
	}
	source, err := loadForVerdicts(cmd, args[0], &c.network)
	if err != nil {
		return err
	}
	c.robotsName = source.Name
	judges := map[string]*verdict.Judge{}
	for _, e := range expectations {
		if judges[e.Agent] == nil {
			agent, err := c.agent(cmd, e.Agent)
			if err != nil {
				return err
			}
			judges[e.Agent] = new(verdict.ForFile(source.File, agent))
		}
		c.results = append(c.results, testResult{e, judges[e.Agent].Decide(e.Target)})
	}
	c.failures = slices.DeleteFunc(slices.Clone(c.results), func(r testResult) bool { return r.passed() })
	if err := c.print(cmd); err != nil {
		return err
	}
	return outcome(false, len(c.failures) > 0)
}

func (c *testCommand) readExpectations(cmd *cobra.Command, path string) ([]expect.Expectation, error) {
	if c.listName = path; path == "-" {
		c.listName = "standard input"
		return expect.Read(c.listName, cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return expect.Read(path, file)
}

func (c *testCommand) agent(cmd *cobra.Command, name string) (robots.Agent, error) {
	agent, err := reportedAgent(cmd, name)
	if err != nil || c.dialect == "" {
		return agent, err
	}
	dialect, err := robots.ParseDialect(c.dialect)
	return agent.In(dialect), err
}

func (c *testCommand) print(cmd *cobra.Command) (err error) {
	switch c.out.format() {
	case rows.Text:
		err = c.out.write(cmd, func(out io.Writer) (err error) {
			for i := 0; i < len(c.failures) && err == nil; i++ {
				r := &c.failures[i]
				_, err = fmt.Fprintf(out, "%s:%d: %s\n", plain.Text(c.listName), r.want.Line, plain.Text(c.describe(r)))
			}
			return err
		})
	case ci.Markdown:
		return c.out.write(cmd, func(out io.Writer) error { return c.summary().WriteMarkdown(out, "robots.txt expectations") })
	case ci.GitHub:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteGitHub(out, c.annotations()) })
	case ci.JUnit:
		err = c.out.write(cmd, func(out io.Writer) error { return ci.WriteJUnit(out, "crawlvet test", c.cases()) })
	default:
		err = writeAll(cmd, &c.out, testColumns(), c.results)
	}
	if err == nil {
		fmt.Fprintln(c.out.summaries(cmd), c.totals())
	}
	return err
}

func (c *testCommand) totals() string {
	return fmt.Sprintf("%s passed, %s failed.", plain.Number(len(c.results)-len(c.failures)), plain.Number(len(c.failures)))
}

func (c *testCommand) describe(r *testResult) string {
	grounds := r.got.Brief()
	if r.got.Line > 0 {
		grounds = c.robotsName + " " + grounds
	}
	return fmt.Sprintf("%s should be %s for %s, but is %s: %s", r.want.URL, r.expected(), r.want.Agent, r.got.Verdict, grounds)
}

func testColumns() []rows.Column[testResult] {
	return []rows.Column[testResult]{
		{Name: "url", Value: func(r *testResult) rows.Cell { return rows.String(r.want.URL) }},
		{Name: "agent", Value: func(r *testResult) rows.Cell { return rows.String(r.want.Agent) }},
		{Name: "expected", Value: func(r *testResult) rows.Cell { return rows.String(r.expected()) }},
		{Name: "verdict", Value: func(r *testResult) rows.Cell { return rows.String(r.got.Verdict) }},
		{Name: "passed", Value: func(r *testResult) rows.Cell { return rows.Bool(r.passed()) }},
		{Name: "line", Value: func(r *testResult) rows.Cell { return rows.Number(r.got.Line) }},
		{Name: "rule", Value: func(r *testResult) rows.Cell { return rows.String(r.got.Rule) }},
		{Name: "reason", Value: func(r *testResult) rows.Cell { return rows.String(r.got.Reason) }},
		{Name: "expectation_line", Value: func(r *testResult) rows.Cell { return rows.Number(r.want.Line) }},
	}
}

func (c *testCommand) annotations() (all []ci.Annotation) {
	for _, r := range c.failures {
		all = append(all, ci.Annotation{File: c.listName, Line: r.want.Line, Severity: robots.Error, Title: "robots.txt expectation", Message: c.describe(&r)})
	}
	return all
}

func (c *testCommand) cases() (all []ci.Case) {
	for _, r := range c.results {
		test := ci.Case{Name: fmt.Sprintf("%s %s %s", r.expected(), r.want.Agent, r.want.URL), File: c.listName}
		if !r.passed() {
			test.Failure = &ci.Problem{Message: c.describe(&r), Detail: fmt.Sprintf("%s:%d", c.listName, r.want.Line)}
		}
		all = append(all, test)
	}
	return all
}

func (c *testCommand) summary() *ci.Summary {
	s := &ci.Summary{Headlines: []string{c.totals()}}
	table := ci.Table{Heading: "Failures in " + c.listName, Columns: []ci.Column{
		{Name: "Line", Right: true}, {Name: "URL", Literal: true}, {Name: "Agent"}, {Name: "Expected"}, {Name: "Is"}, {Name: "Why", Literal: true},
	}}
	for _, r := range c.failures {
		table.Add(strconv.Itoa(r.want.Line), r.want.URL, r.want.Agent, string(r.expected()), string(r.got.Verdict), r.got.Brief())
	}
	if table.Rows != nil {
		s.Tables = append(s.Tables, table)
	}
	return s
}
