//go:build !unix

package wire

// OpenFileLimit returns the size of Windows' default range of outgoing ports.
func OpenFileLimit() int { return 16384 }
