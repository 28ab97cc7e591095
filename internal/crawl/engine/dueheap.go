package engine

// dueHeap orders hosts by when they are due, for container/heap. Those that
// waiting will not help come last.
type dueHeap []*slot

func (h dueHeap) Len() int { return len(h) }

func (h dueHeap) Less(i, j int) bool {
	if h[i].Final != h[j].Final {
		return h[j].Final
	}
	return h[i].Until.Before(h[j].Until)
}

func (h dueHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *dueHeap) Push(x any) {
	s := x.(*slot)
	s.index = len(*h)
	*h = append(*h, s)
}

func (h *dueHeap) Pop() any {
	last := (*h)[len(*h)-1]
	last.index, *h = -1, (*h)[:len(*h)-1]
	return last
}
