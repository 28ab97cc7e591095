//go:build !linux

package audit

func makeLarge[T any](n int) []T { return make([]T, n) }
