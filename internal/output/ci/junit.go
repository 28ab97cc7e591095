package ci

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// Case is one test of a JUnit report.
type Case struct {
	Name    string   `xml:"name,attr"`
	File    string   `xml:"classname,attr"`
	Failure *Problem `xml:"failure"` // nil if it passed
	Output  string   `xml:"system-out,omitempty"`
}

// Problem says why a Case did not pass.
type Problem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit writes one suite.
func WriteJUnit(out io.Writer, name string, cases []Case) error {
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Name     string `xml:"name,attr"`
			Tests    int    `xml:"tests,attr"`
			Failures int    `xml:"failures,attr"`
			Cases    []Case `xml:"testcase"`
		} `xml:"testsuite"`
	}
	suite := &report.Suite
	suite.Name, suite.Tests = name, len(cases)
	for _, c := range cases {
		// XML lets some control characters through, and CI systems print these texts to terminals.
		c.Name, c.File, c.Output = plain.Text(c.Name), plain.Text(c.File), plain.Lines(c.Output)
		if c.Failure != nil {
			c.Failure = &Problem{plain.Text(c.Failure.Message), plain.Lines(c.Failure.Detail)}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}
