package ci

import (
	"encoding/xml"
	"fmt"
	"io"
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
	suite.Name, suite.Tests, suite.Cases = name, len(cases), cases
	for _, c := range cases {
		if c.Failure != nil {
			suite.Failures++
		}
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}
