package render

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"golang.org/x/net/html"
)

// snapshot is the part that we read of the browser's list of nodes. The browser
// lists the flat tree, in which shadow roots, even closed ones, stand in for their
// hosts' children and slots hold what was assigned to them. No script takes part,
// so a page cannot tamper with it.
type snapshot struct {
	Strings   []string `json:"strings"`
	Documents []struct {
		Nodes  nodeList `json:"nodes"`
		Layout struct {
			Nodes  []int        `json:"nodeIndex"`
			Bounds [][4]float64 `json:"bounds"` // x, y, width, height
		} `json:"layout"`
	} `json:"documents"`
}

// nodeList has an entry in each slice for each node, in document order. Text is given by its place in Strings.
type nodeList struct {
	Parent     []int   `json:"parentIndex"`
	Type       []int   `json:"nodeType"`
	Name       []int   `json:"nodeName"`
	Value      []int   `json:"nodeValue"`
	Attributes [][]int `json:"attributes"`
}

// The DOM's numbers for types of node.
const (
	elementNode = 1
	textNode    = 3
	cdataNode   = 4
)

var (
	voidElements    = []string{"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
	headElements    = []string{"base", "link", "meta", "script", "style", "title"}
	rawTextElements = []string{"script", "style"}
	// hollowElements lose their content: a browser that runs scripts shows none of it.
	hollowElements = []string{"iframe", "noembed", "noframes", "noscript", "template"}
)

func takeSnapshot(ctx context.Context, session cdp.Session) (*snapshot, error) {
	var s snapshot
	err := session.Call(ctx, domsnapshot.CaptureSnapshot.Method, domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}}, &s)
	if err == nil && len(s.Documents) == 0 {
		err = errors.New("the tab has no document")
	}
	return &s, err
}

func (s *snapshot) text(index int) string {
	if index < 0 {
		return ""
	}
	return s.Strings[index]
}

// openElement is an element whose end tag is yet to be written.
type openElement struct {
	node   int
	name   string
	out    *bytes.Buffer // where its content goes
	tagged bool          // whether its tags are written
}

// html writes the top document so that parsing it gives the same elements in the head.
//
// A script can put a div or an iframe in the head, where no HTML could have one.
// Written there, it would end the head early, and a canonical after it would seem
// to be in the body. Such strays go at the end instead.
func (s *snapshot) html() []byte {
	nodes := s.Documents[0].Nodes
	var document, strays bytes.Buffer
	document.WriteString("<!DOCTYPE html>")
	open := []openElement{{node: 0, out: &document}}
	closeTo := func(parent int) {
		// A parent that was skipped is not open, and has a higher number than its open ancestors.
		for top := open[len(open)-1]; top.node > parent; top = open[len(open)-1] {
			if top.name == "body" {
				_, _ = strays.WriteTo(top.out)
			}
			if top.tagged {
				top.out.WriteString("</" + top.name + ">")
			}
			open = open[:len(open)-1]
		}
	}
	for i := 1; i < len(nodes.Parent); i++ {
		closeTo(nodes.Parent[i])
		parent := open[len(open)-1]
		if parent.node != nodes.Parent[i] || slices.Contains(hollowElements, parent.name) {
			continue
		}
		out := parent.out
		switch nodes.Type[i] {
		case textNode, cdataNode:
			text := s.text(nodes.Value[i])
			if slices.Contains(rawTextElements, parent.name) {
				out.WriteString(rawTextEscaper.Replace(text))
			} else if parent.name != "head" && parent.name != "html" {
				out.WriteString(html.EscapeString(text))
			}
		case elementNode:
			name := strings.ToLower(s.text(nodes.Name[i]))
			if strings.HasPrefix(name, "::") || slices.Contains(rawTextElements, parent.name) {
				continue // ::before and its like are made by styles
			}
			if parent.name == "head" && !slices.Contains(headElements, name) || parent.name == "html" && name != "head" && name != "body" {
				out = &strays
			}
			// A slot is no element of the page, and inside a table or a title it would upset the parser.
			tagged := name != "slot"
			if tagged {
				s.writeStartTag(out, name, nodes.Attributes[i])
			}
			open = append(open, openElement{i, name, out, tagged && !slices.Contains(voidElements, name)})
		}
	}
	closeTo(0)
	return append(document.Bytes(), strays.Bytes()...)
}

// rawTextEscaper keeps a script's text from ending its element, or from hiding
// the end. Both forms mean the same inside a JSON string, so JSON-LD is unchanged.
var rawTextEscaper = strings.NewReplacer("</", `<\/`, "<!--", `\u003c!--`)

func (s *snapshot) writeStartTag(out *bytes.Buffer, name string, attributes []int) {
	out.WriteString("<" + name)
	for pair := range slices.Chunk(attributes, 2) {
		out.WriteString(" " + s.text(pair[0]) + `="` + html.EscapeString(s.text(pair[1])) + `"`)
	}
	out.WriteByte('>')
}

// usedArea is the part of the tall screen that has content: at least one screenful.
func (s *snapshot) usedArea(screen emulation.SetDeviceMetricsOverrideParams) *page.Viewport {
	const margin = 16
	document := s.Documents[0]
	width, bottom := float64(screen.Width), float64(screen.ScreenHeight)
	for i, box := range document.Layout.Bounds {
		if node := document.Layout.Nodes[i]; node == 0 {
			width = box[2] // a page with no viewport tag is laid out wider than a phone
		} else if document.Nodes.Type[node] == textNode {
			bottom = max(bottom, box[1]+box[3]+margin)
		}
	}
	return &page.Viewport{Width: width, Height: min(bottom, float64(screen.Height)), Scale: 1}
}
