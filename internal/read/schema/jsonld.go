package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// maxBlock is the largest block of JSON-LD that is read: more than Googlebot reads of a whole page.
const maxBlock = 2 << 20

// Old templates wrap a script's text in a comment or a CDATA section.
var (
	wrapperStart = regexp.MustCompile(`^(?:<!--|(?://|/\*)?\s*<!\[CDATA\[\s*(?:\*/)?)`)
	wrapperEnd   = regexp.MustCompile(`(?:(?://)?\s*-->|(?://|/\*)?\s*\]\]>\s*(?:\*/)?)$`)
)

// AddJSONLD reads the text of one <script type="application/ld+json">.
func (d *Data) AddJSONLD(block []byte) {
	if len(block) > maxBlock {
		d.Partial = true
		return
	}
	block = bytes.TrimSpace(block)
	if start := wrapperStart.Find(block); start != nil {
		block = bytes.TrimSpace(wrapperEnd.ReplaceAll(block[len(start):], nil))
	}
	if len(block) == 0 {
		return // a script may fill it in
	}
	document, err := decode(block)
	if err != nil {
		strict := err
		if document, err = decode(bytes.Map(controlToSpace, block)); err != nil {
			d.addError(invalid(block, err))
			return
		}
		slip := invalid(block, strict)
		slip.Problem, slip.Forgiven = "has a line break or a tab inside a string, which JSON does not allow", true
		d.addError(slip)
	}
	for _, value := range valuesOf(document) {
		if object, ok := value.(map[string]any); ok {
			d.addDocument(object)
		}
	}
}

func decode(block []byte) (document any, err error) {
	err = json.Unmarshal(block, &document)
	if _, tooLarge := errors.AsType[*json.UnmarshalTypeError](err); tooLarge {
		err = nil // a number such as 1e999, which is valid
	}
	return document, err
}

func controlToSpace(r rune) rune { return max(r, ' ') }

func invalid(block []byte, err error) SyntaxError {
	const shown = 40
	end := len(block)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = min(end, int(syntax.Offset))
	}
	near := strings.ToValidUTF8(string(block[max(0, end-shown):end]), "")
	return SyntaxError{Problem: "is not valid JSON (" + err.Error() + ")", Near: strings.Join(strings.Fields(near), " ")}
}

func (d *Data) addError(e SyntaxError) {
	if len(d.Errors) < maxErrors {
		d.Errors = append(d.Errors, e)
	}
}

// valuesOf returns the members of an array, or else the one value.
func valuesOf(value any) []any {
	if array, ok := value.([]any); ok {
		return array
	}
	return []any{value}
}

// addDocument reads an outermost object, if it uses schema.org's names.
func (d *Data) addDocument(object map[string]any) {
	context, graph := object["@context"], object["@graph"]
	switch {
	case context != nil && !strings.Contains(strings.ToLower(fmt.Sprint(context)), "schema.org"):
	case context == nil && graph != nil:
		for _, member := range valuesOf(graph) {
			if inner, ok := member.(map[string]any); ok {
				d.addDocument(inner)
			}
		}
	case context == nil && !strings.Contains(fmt.Sprint(object["@type"]), "://"):
		if name, ok := object["@type"].(string); ok && len(name) <= maxName {
			d.addError(SyntaxError{Problem: `has no "@context", so its names mean nothing`, Near: fmt.Sprintf(`"@type": %q`, name)})
		}
	default:
		d.addObject(object, true)
	}
}

func (d *Data) addObject(object map[string]any, top bool) int {
	id, _ := object["@id"].(string)
	item := d.AddItem(id, top)
	if item == Plain {
		return Plain
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		for _, value := range valuesOf(object[key]) {
			inner, isObject := value.(map[string]any)
			switch name, _ := value.(string); {
			case key == "@type" || key == "type": // schema.org's context makes them one
				d.AddType(item, name)
			case key == "@graph" && isObject:
				d.addObject(inner, true)
			case key == "@reverse":
				d.Items[item].Partial = true
			case !strings.HasPrefix(key, "@"):
				d.addValue(item, key, value)
			}
		}
	}
	return item
}

// addValue passes over a value that is null or empty, as Google does.
func (d *Data) addValue(item int, name string, value any) {
	switch value := value.(type) {
	case nil:
	case string:
		if strings.TrimSpace(value) != "" {
			d.AddProperty(item, name, Plain)
		}
	case []any:
		for _, member := range value {
			d.addValue(item, name, member)
		}
	case map[string]any:
		for _, wrapper := range [...]string{"@value", "@list", "@set"} {
			if inner, wrapped := value[wrapper]; wrapped {
				d.addValue(item, name, inner)
				return
			}
		}
		if len(value) > 0 {
			d.AddProperty(item, name, d.addObject(value, false))
		}
	default:
		d.AddProperty(item, name, Plain)
	}
}
