// Package sqlite is the only owner of the SQLite driver.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Header is the first bytes of every SQLite database.
const Header = "SQLite format 3\x00"

// Open opens a file whose transactions take the write lock at once. Every connection runs pragmas first.
func Open(path string, pragmas ...string) (*sql.DB, error) {
	query := url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return sql.Open("sqlite", address.String())
}

// Busy reports whether err means that another connection holds a lock.
func Busy(err error) bool { return code(err)&0xFF == codes.SQLITE_BUSY }

// Explain names the file that an error is about, and the cause or the way out where SQLite does not.
func Explain(path string, err error) error {
	switch code := code(err); {
	case err == nil:
		return nil
	case code&0xFF == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB:
		return fmt.Errorf("%s: %w; it is kept, so move it away to start a new one", path, err)
	case code == codes.SQLITE_IOERR_SHMSIZE:
		return fmt.Errorf("%s: %w; most likely the disk is full", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func code(err error) int {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Code()
	}
	return codes.SQLITE_OK
}
