package sqlite

import (
	"io"
	"os"
)

// IsDatabase reports whether a regular file starts as an SQLite database does.
func IsDatabase(path string) bool {
	const header = "SQLite format 3\x00"
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}
