//go:build !windows

package audit

import "os"

// createUnnamed returns a temporary file that goes once it is closed, even by a kill.
func createUnnamed() (*os.File, error) {
	file, err := os.CreateTemp("", "crawlvet")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
