package audit

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// createUnnamed returns a temporary file that goes once it is closed, even by a kill.
func createUnnamed() (*os.File, error) {
	const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(os.TempDir(), "crawlvet"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
