package robots

import (
	"math/bits"
	"strings"
)

// index finds the best rule for a target without visiting the others. It is a
// radix tree of globs in which a wildcard is an edge to a subtree that may
// start at any later byte of the target.
type index struct {
	nodes  []node // nodes[0] is the root, so 0 also means "no node"
	labels string
	// edges is one open-addressed hash table for the children of all nodes. That
	// makes a step cost the same in a wide node, and needs no pass after inserting.
	edges []uint32
	shift uint8
	// budget is charged for wildcard searches. Only a proof's index has one.
	budget *budget
}

type node struct {
	prefix, exact rank   // the best rule that ends here, without and with "$"
	next          uint64 // the byteBits of the children's first bytes
	key           uint32 // edgeKey of the edge that leads here
	label         span
	wildcard      uint32 // the subtree for what follows a "*" here
}

func edgeKey(parent uint32, c byte) uint32 { return parent<<8 | uint32(c) }

// The common bytes of URLs have a bit each in byteBits. The others share the rest.
const (
	commonBytes    = "abcdefghijklmnopqrstuvwxyz0123456789/?&=.-_%;,:+"
	firstSharedBit = 1 << len(commonBytes)
)

var byteBits = func() (folded [256]uint64) {
	for c := range folded {
		bit := strings.IndexByte(commonBytes, byte(c))
		if bit < 0 {
			bit = len(commonBytes) + c%(64-len(commonBytes))
		}
		folded[c] = 1 << bit
	}
	return folded
}()

// slot is where the edge with this key is, or where it would go.
func (x *index) slot(key uint32) *uint32 {
	const goldenRatio = 0x9E3779B1
	for i := key * goldenRatio >> (x.shift & 31); ; i = (i + 1) & uint32(len(x.edges)-1) {
		if at := &x.edges[i]; *at == 0 || x.nodes[*at].key == key {
			return at
		}
	}
}

// indexBuilder fills an index.
type indexBuilder struct {
	index
	text strings.Builder // labels is a view of it
}

func newIndex(entries []entry) index {
	if len(entries) == 0 {
		return index{}
	}
	size, wildcards := 0, 0
	for i := range entries {
		size += len(entries[i].text)
		wildcards += strings.Count(entries[i].text, "*")
	}
	// A glob splits one edge at most, and adds one for each literal part.
	edges := 2*len(entries) + wildcards
	tableBits := bits.Len(uint(edges + edges/4))
	b := indexBuilder{index: index{
		nodes: make([]node, 1, 1+edges+wildcards),
		edges: make([]uint32, 1<<tableBits),
		shift: uint8(32 - tableBits),
	}}
	b.text.Grow(size)
	for i := range entries {
		winner := b.insert(entries[i].glob)
		*winner = max(*winner, entries[i].rank)
	}
	return b.index
}

// insert returns where the rank of g's best rule is kept.
func (b *indexBuilder) insert(g glob) *rank {
	var at uint32
	for rest := g.text; ; {
		end := indexFrom(rest, 0, '*')
		at = b.insertLiteral(at, rest[:end])
		if end == len(rest) {
			break
		}
		if b.nodes[at].wildcard == 0 {
			subtree := b.add(node{})
			b.nodes[at].wildcard = subtree
		}
		at, rest = b.nodes[at].wildcard, rest[end+1:]
	}
	if g.anchored {
		return &b.nodes[at].exact
	}
	return &b.nodes[at].prefix
}

// setWinner replaces the best rule for a glob that the index already holds.
func (x *index) setWinner(g glob, r rank) {
	b := indexBuilder{index: *x}
	*b.insert(g) = r
}

// insertLiteral returns the node that literal leads to from at.
func (b *indexBuilder) insertLiteral(at uint32, literal string) uint32 {
	for literal != "" {
		key := edgeKey(at, literal[0])
		slot := b.slot(key)
		if *slot == 0 {
			start := int32(b.text.Len())
			b.text.WriteString(literal)
			b.labels = b.text.String()
			b.nodes[at].next |= byteBits[literal[0]]
			*slot = b.add(node{key: key, label: span{start, int32(b.text.Len())}})
			return *slot
		}
		label := b.nodes[*slot].label.in(b.labels)
		shared := sharedPrefixLength(label, literal)
		if shared < len(label) {
			b.split(slot, int32(shared), label[shared])
		}
		at, literal = *slot, literal[shared:]
	}
	return at
}

// split puts a new node on the edge in slot, after length bytes and before c.
func (b *indexBuilder) split(slot *uint32, length int32, c byte) {
	child := *slot
	key, start := b.nodes[child].key, b.nodes[child].label.start
	*slot = b.add(node{key: key, label: span{start, start + length}, next: byteBits[c]})
	b.nodes[child].key = edgeKey(*slot, c)
	b.nodes[child].label.start += length
	*b.slot(b.nodes[child].key) = child
}

func (b *indexBuilder) add(n node) uint32 {
	b.nodes = append(b.nodes, n)
	return uint32(len(b.nodes) - 1)
}

func sharedPrefixLength(a, b string) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}

// best ranks the winner among the rules that match a canonical target.
func (x *index) best(target string) rank {
	if x.empty() || target == ownPath {
		return 0
	}
	best, _ := x.walk(0, target, 0)
	return best
}

func (x *index) unmetered() *index {
	free := *x
	free.budget = nil
	return &free
}

func (x *index) empty() bool { return x.nodes == nil }

// walk follows target[start:] down from the node at, which is the root or a
// wildcard's subtree. settled means that a later start at the same byte value
// can find nothing more.
func (x *index) walk(at uint32, target string, start int) (best rank, settled bool) {
	n, pos := &x.nodes[at], start
	for steps := 0; ; steps++ {
		best = max(best, n.prefix)
		// Only the first occurrence of a literal part needs to go on to the next
		// wildcard. So each subtree is searched once, and time is never exponential.
		if n.wildcard != 0 && (start == 0 || strings.LastIndex(target[:pos-1], target[start:pos]) < 0) {
			best = max(best, x.search(n.wildcard, target[pos:]))
		}
		if pos == len(target) {
			return max(best, n.exact), false
		}
		if n.next&byteBits[target[pos]] == 0 {
			return best, steps == 1 && n.next == 0 && n.exact == 0
		}
		if at = *x.slot(edgeKey(at, target[pos])); at == 0 {
			return best, false
		}
		n = &x.nodes[at]
		label := n.label.in(x.labels)
		if len(label) > 1 && !strings.HasPrefix(target[pos:], label) {
			return best, false
		}
		pos += len(label)
	}
}

// search tries a wildcard's subtree at each byte of rest that can start it.
func (x *index) search(subtree uint32, rest string) (best rank) {
	if x.budget != nil && !x.budget.spend(1+len(rest)/16) {
		return 0
	}
	next := x.nodes[subtree].next
	for i := 0; i < len(rest); i++ {
		bit := byteBits[rest[i]]
		if next&bit == 0 {
			continue
		}
		found, settled := x.walk(subtree, rest, i)
		best = max(best, found)
		if settled && bit < firstSharedBit {
			if next &^= bit; next == 0 {
				break
			}
		}
	}
	return best
}
