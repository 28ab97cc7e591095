package audit

import (
	"syscall"
	"unsafe"
)

// makeLarge is make for a table that will be filled at once. Faulting in a large
// crawl 4 KiB at a time takes a quarter of the time to load it, so it asks for huge pages.
func makeLarge[T any](n int) []T {
	const pageSize, worthwhile = 4 << 10, 4 << 20
	table := make([]T, n)
	if size := n * int(unsafe.Sizeof(table[0])); size >= worthwhile {
		// The runtime starts so large an object on a page. A refusal costs only speed.
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size&^(pageSize-1)), syscall.MADV_HUGEPAGE)
	}
	return table
}
