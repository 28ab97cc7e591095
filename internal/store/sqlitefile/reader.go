package sqlitefile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	codes "modernc.org/sqlite/lib"
)

// OpenReader opens a file that exists, and may be being written. It never
// changes the file: one of an older format is read through a migrated copy.
func OpenReader(ctx context.Context, path string, format Format) (*File, error) {
	if err := format.checkHeader(ctx, path); err != nil {
		return nil, err
	}
	f, version, err := format.connectReader(ctx, path, "")
	if code := codeOf(err); code == codes.SQLITE_READONLY || code == codes.SQLITE_CANTOPEN {
		// The file has a write-ahead log, whose index cannot be made in this folder.
		// A writer would have made one, so there is none to take turns with.
		options := "immutable=1"
		if hasContent(path + "-wal") {
			options = "mode=ro&vfs=" + locklessVFS() + "&_pragma=locking_mode(exclusive)"
		}
		f, version, err = format.connectReader(ctx, path, options)
	}
	if err == nil && version < len(format.Migrations) {
		defer f.Close()
		f, err = format.migratedCopy(ctx, f)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, Explain(err))
	}
	return f, nil
}

func locklessVFS() string {
	if os.PathSeparator == '\\' {
		return "win32-none"
	}
	return "unix-none"
}

func (format Format) connectReader(ctx context.Context, path, options string) (*File, int, error) {
	f := &File{}
	if err := f.connect(path, "_pragma=query_only(1)&"+options); err != nil {
		return nil, 0, err
	}
	version, err := format.version(ctx, f.DB)
	if err != nil {
		f.Close()
		return nil, 0, err
	}
	return f, version, nil
}

// migratedCopy returns a copy in the temporary folder, which closing it removes.
func (format Format) migratedCopy(ctx context.Context, original *File) (*File, error) {
	dir, err := os.MkdirTemp("", "crawlvet")
	if err != nil {
		return nil, fmt.Errorf("it has an older format, and is read through a temporary copy: %w", err)
	}
	f, path := &File{temporary: dir}, filepath.Join(dir, "copy.db")
	// query_only would forbid writing even the copy.
	if _, err = original.ExecContext(ctx, "PRAGMA query_only = 0; VACUUM INTO ?", path); err == nil {
		err = f.connect(path, "_pragma=journal_mode(off)&_pragma=synchronous(off)")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := format.migrate(ctx, f.DB); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
