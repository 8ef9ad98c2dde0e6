// Package sqlite is the only owner of the SQLite driver.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Open opens a file whose transactions take the write lock at once. Every connection runs pragmas first.
func Open(path string, pragmas ...string) (*sql.DB, error) {
	query := url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return sql.Open("sqlite", address.String())
}

// busy reports whether err means that another connection holds a lock.
func busy(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xFF == codes.SQLITE_BUSY
}
