//go:build unix

// Package openfiles tells how many sockets the process may hold.
package openfiles

import "syscall"

// Limit returns the number of files that the process may have open.
func Limit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 1024
	}
	return int(min(limit.Cur, 1<<20))
}
