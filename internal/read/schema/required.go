package schema

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

//go:embed required.json
var requiredJSON []byte

// rule is one entry of required.json, whose "about" explains the fields.
type rule struct {
	Type, Result string
	Under, If    []string
	Requires     []string
	UnlessNested []string
	UnlessLast   []string
	Extra        bool
}

type ruleBook struct {
	Rules    []rule
	Subtypes map[string][]string
	// supertypes is Subtypes the other way round.
	supertypes map[string]string
}

var rules = sync.OnceValue(func() *ruleBook {
	book := &ruleBook{supertypes: map[string]string{}}
	if err := json.Unmarshal(requiredJSON, book); err != nil {
		panic("schema: required.json: " + err.Error())
	}
	for supertype, names := range book.Subtypes {
		for _, name := range names {
			book.supertypes[name] = supertype
		}
	}
	return book
})

// typeAs returns the item's own name for a type or one of its subtypes, or "".
func (item *Item) typeAs(wanted string) string {
	for _, name := range item.Types {
		if name == wanted || rules().supertypes[name] == wanted {
			return name
		}
	}
	return ""
}

// Gap is a property that an item needs for a rich result, and lacks.
type Gap struct {
	Type string
	// Property may be a choice: "ratingCount or reviewCount".
	Property string
	// Result is the kind of rich result. Extra marks one that comes on top of the usual, and is not for every site.
	Result string
	Extra  bool
}

// place is where an item stands: as the value of a property of its parent.
type place struct {
	parent   *Item
	property string
	isLast   bool // of that property's values
}

// Gaps returns what the items lack, each gap once.
func (d *Data) Gaps() (gaps []Gap) {
	if d.Partial {
		return nil
	}
	places := d.places()
	for i := range d.Items {
		item := &d.Items[i]
		for _, r := range rules().Rules {
			name := item.typeAs(r.Type)
			if name == "" || item.Partial || !r.appliesAt(item, places[i]) || slices.ContainsFunc(r.If, func(path string) bool { return !d.has(item, path) }) {
				continue
			}
			for _, choice := range r.requiredAt(places[i]) {
				paths := strings.Split(choice, "|")
				gap := Gap{name, strings.Join(paths, " or "), r.Result, r.Extra}
				if !slices.Contains(gaps, gap) && !slices.ContainsFunc(paths, func(path string) bool { return d.has(item, path) }) {
					gaps = append(gaps, gap)
				}
			}
		}
	}
	return gaps
}

// places returns where each item stands.
func (d *Data) places() [][]place {
	places := make([][]place, len(d.Items))
	for i := range d.Items {
		later := map[string]bool{}
		for _, p := range slices.Backward(d.Items[i].Properties) {
			if p.Item != Plain {
				places[p.Item] = append(places[p.Item], place{&d.Items[i], p.Name, !later[p.Name]})
				later[p.Name] = true
			}
		}
	}
	return places
}

// appliesAt keeps a rule from an item that is only mentioned, such as the product that a review is about.
func (r *rule) appliesAt(item *Item, places []place) bool {
	for _, under := range r.Under {
		parentType, property, _ := strings.Cut(under, ".")
		if under == "page" && item.Top || slices.ContainsFunc(places, func(at place) bool {
			return at.property == property && (parentType == "*" || at.parent.typeAs(parentType) != "")
		}) {
			return true
		}
	}
	return false
}

func (r *rule) requiredAt(places []place) []string {
	required := slices.Clip(r.Requires)
	if len(places) == 0 {
		required = append(required, r.UnlessNested...)
	}
	if !slices.ContainsFunc(places, func(at place) bool { return at.isLast }) {
		required = append(required, r.UnlessLast...)
	}
	return required
}

// has reports whether an item has, or may have, a property such as "name" or "reviewRating.ratingValue".
func (d *Data) has(item *Item, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	return item.Partial || slices.ContainsFunc(item.Properties, func(p Property) bool {
		return strings.EqualFold(p.Name, name) && (!nested || p.Item != Plain && d.has(&d.Items[p.Item], rest))
	})
}
