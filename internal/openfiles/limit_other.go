//go:build !unix

// Package openfiles tells how many sockets the process may hold.
package openfiles

// Limit returns the size of Windows' default range of outgoing ports.
func Limit() int { return 16384 }
