package schema

import "encoding/binary"

// Append appends the data as it is stored. A page that has none takes no bytes.
func (d *Data) Append(dst []byte) []byte {
	if len(d.Items) == 0 && len(d.Errors) == 0 && !d.Partial {
		return dst
	}
	w := writer(dst)
	w.flag(d.Partial)
	w.number(len(d.Errors))
	for _, e := range d.Errors {
		w.text(e.Problem)
		w.text(e.Near)
		w.flag(e.Forgiven)
	}
	w.number(len(d.Items))
	for _, item := range d.Items {
		w.flag(item.Top)
		w.flag(item.Partial)
		w.number(len(item.Types))
		for _, name := range item.Types {
			w.text(name)
		}
		w.number(len(item.Properties))
		for _, p := range item.Properties {
			w.text(p.Name)
			w.number(p.Item - Plain)
		}
	}
	return w
}

// Decode reads what Append wrote. Damaged bytes give wrong data, but no index out of range.
func Decode(stored string) (d Data) {
	r := reader(stored)
	d.Partial = r.flag()
	for n := r.number(); n > 0 && r != ""; n-- {
		d.Errors = append(d.Errors, SyntaxError{r.text(), r.text(), r.flag()})
	}
	count := r.number()
	d.Items = make([]Item, min(count, len(r)))
	for i := range d.Items {
		item := &d.Items[i]
		item.Top, item.Partial = r.flag(), r.flag()
		for n := r.number(); n > 0 && r != ""; n-- {
			item.Types = append(item.Types, r.text())
		}
		for n := r.number(); n > 0 && r != ""; n-- {
			item.Properties = append(item.Properties, Property{r.text(), min(r.number(), len(d.Items)) + Plain})
		}
	}
	return d
}

type writer []byte

func (w *writer) number(n int) { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) text(s string) {
	w.number(len(s))
	*w = append(*w, s...)
}

// reader gives zero values once it has run out.
type reader string

func (r *reader) number() int {
	const longest = 4 // bytes, so that the number fits any int
	n, size := binary.Uvarint([]byte((*r)[:min(len(*r), longest)]))
	if size <= 0 {
		*r = ""
		return 0
	}
	*r = (*r)[size:]
	return int(n)
}

func (r *reader) flag() bool { return r.number() != 0 }

func (r *reader) text() string {
	n := r.number()
	n = min(n, len(*r))
	s := string((*r)[:n])
	*r = (*r)[n:]
	return s
}
