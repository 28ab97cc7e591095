package main

import (
	"os"
	"runtime/debug"
)

// preferGCPercent sets the collector's pace, unless the user has with GOGC.
func preferGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
