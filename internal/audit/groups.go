package audit

// groups sorts values by key, and keeps the order in which the keys first appear.
type groups[K comparable, V any] struct {
	keys   []K
	index  map[K]int
	values [][]V
}

func (g *groups[K, V]) put(key K, value V) {
	i, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[K]int{}
		}
		i = len(g.keys)
		g.index[key], g.keys, g.values = i, append(g.keys, key), append(g.values, nil)
	}
	g.values[i] = append(g.values[i], value)
}

func (g *groups[K, V]) all(yield func(K, []V) bool) {
	for i, key := range g.keys {
		if !yield(key, g.values[i]) {
			return
		}
	}
}
