package project

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// table is the top of a file or one [[site]], with the places of its keys.
type table struct {
	line    int
	entries []entry
}

// entry is one key with its value. start and end are offsets in the text.
type entry struct {
	key        string
	line       int
	start, end int
}

// outline finds the tables and keys of a text that is valid TOML.
func outline(path string, text []byte) ([]table, error) {
	tables := []table{{}}
	var parser unstable.Parser
	parser.Reset(text)
	line, counted := 1, 0
	for parser.NextExpression() {
		node := parser.Expression()
		parts := node.Key()
		parts.Next()
		key, start := string(parts.Node().Data), int(parts.Node().Raw.Offset)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		switch last := &tables[len(tables)-1]; {
		case node.Kind == unstable.ArrayTable && key == siteKey && parts.IsLast():
			tables = append(tables, table{line: line})
		case node.Kind != unstable.KeyValue:
			return nil, fmt.Errorf("%s:%d: [%s] is no table of a project: write the keys at the top, or under [[site]] for each of several sites", path, line, key)
		default:
			last.entries = append(last.entries, entry{key, line, start, int(node.Raw.Offset + node.Raw.Length)})
		}
	}
	return tables, parser.Error()
}
