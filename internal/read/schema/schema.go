// Package schema reads a page's structured data, and holds it to what Google
// requires for a rich result. It keeps the shape of the data and none of its values.
package schema

import (
	"slices"
	"strings"
)

// Data is the structured data of one page, from JSON-LD and microdata alike.
type Data struct {
	Items  []Item
	Errors []SyntaxError
	// Partial is set if some of it was left unread, so that no property is known to be missing.
	Partial bool

	byID map[string]int // indexes into Items
	size int
}

// Item is one thing that the page describes, such as a product or its offer.
type Item struct {
	// Types are schema.org's names, such as "Product".
	Types []string
	// Properties are those that have a value, once for each item among their values.
	Properties []Property
	// Top is set for an item that is written inside no other.
	Top bool
	// Partial is set if it takes more properties from elsewhere, as with itemref.
	Partial bool
}

// Property is a name, and the index of the item that is its value, or Plain.
type Property struct {
	Name string
	Item int
}

// Plain stands for a value that is no item, such as text or a number.
const Plain = -1

// SyntaxError is a block of JSON-LD that is not written as it must be.
type SyntaxError struct {
	// Problem completes "The block …", and Near is the text that leads up to it.
	Problem, Near string
	// Forgiven is set for a slip that lenient parsers read past, as this one did.
	Forgiven bool
}

// Bounds on what is kept of a page. maxSize counts items, types and properties.
const (
	maxSize   = 20_000
	maxName   = 100
	maxErrors = 10
)

// fits counts one more thing to keep, and reports whether there is room for it.
func (d *Data) fits() bool {
	d.size++
	d.Partial = d.Partial || d.size > maxSize
	return d.size <= maxSize
}

// AddItem returns the index of the item with an id, which is new if the id is
// empty or not yet known. It returns Plain once the data is too large.
func (d *Data) AddItem(id string, top bool) int {
	i, known := d.byID[id]
	if !known {
		if !d.fits() {
			return Plain
		}
		i, d.Items = len(d.Items), append(d.Items, Item{})
	}
	if id != "" {
		if d.byID == nil {
			d.byID = map[string]int{}
		}
		d.byID[id] = i
	}
	d.Items[i].Top = d.Items[i].Top || top
	return i
}

// AddType gives an item a type, written as a name or as a URL.
func (d *Data) AddType(item int, name string) {
	if item != Plain && name != "" && len(name) <= maxName && d.fits() {
		d.Items[item].Types = append(d.Items[item].Types, shortName(name))
	}
}

// AddProperty gives an item a property.
func (d *Data) AddProperty(item int, name string, value int) {
	if item == Plain || len(name) > maxName {
		return
	}
	p, known := Property{shortName(name), value}, d.Items[item].Properties
	if len(known) > 0 && known[len(known)-1] == p {
		return
	}
	if d.fits() {
		d.Items[item].Properties = append(known, p)
	}
}

// shortName drops the prefix of schema.org. A name of another vocabulary keeps its own.
func shortName(name string) string {
	if _, short, found := strings.Cut(name, "schema.org/"); found {
		return strings.TrimSuffix(short, "/")
	}
	return strings.TrimPrefix(name, "schema:")
}

// Types returns the types of all items, sorted, each once.
func (d *Data) Types() (types []string) {
	for _, item := range d.Items {
		types = append(types, item.Types...)
	}
	slices.Sort(types)
	return slices.Compact(types)
}
