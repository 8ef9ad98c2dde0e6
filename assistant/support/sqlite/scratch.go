package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"aiserve/assistant/support/marker"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	maxRows       = 100
	maxValueBytes = 1 << 20
	maxCopyBytes  = 1 << 30
)

// Try runs statements on a copy of a database that is then thrown away, or with no original on
// an empty one. It returns the rows of the last statement.
func Try(ctx context.Context, original, statements string) (string, error) {
	dir, err := os.MkdirTemp("", "aiserve-sql-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch := filepath.Join(dir, "scratch.db")
	if original != "" {
		if err := copyFile(original, scratch); err != nil {
			return "", err
		}
		if err := copyFile(original+"-wal", scratch+"-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	db, err := Open(scratch, "synchronous(off)", "max_page_count(500000)")
	if err != nil {
		return "", err
	}
	defer func() { _ = db.Close() }()
	connection, err := db.Conn(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	// With nothing attached, no statement can reach another file, not even VACUUM INTO.
	for limit, value := range map[int]int{codes.SQLITE_LIMIT_ATTACHED: 0, codes.SQLITE_LIMIT_LENGTH: maxValueBytes} {
		if _, err := driver.Limit(connection, limit, value); err != nil {
			return "", err
		}
	}
	rows, err := connection.QueryContext(ctx, statements)
	if err != nil {
		return "", err
	}
	defer func() { _ = rows.Close() }()
	return table(rows)
}

func table(rows *sql.Rows) (string, error) {
	columns, err := rows.Columns()
	if err != nil || len(columns) == 0 {
		return "The statements ran, and gave no rows.", errors.Join(err, rows.Err())
	}
	lines, values, targets := []string{strings.Join(columns, " | ")}, make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if len(lines) > maxRows {
			return strings.Join(lines, "\n") + "\n" + marker.Note("more rows"), nil
		}
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		cells := make([]string, len(values))
		for i, value := range values {
			if cells[i] = value.String; !value.Valid {
				cells[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return strings.Join(lines, "\n"), rows.Err()
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	if info, err := in.Stat(); err == nil && info.Size() > maxCopyBytes {
		return fmt.Errorf("%s is larger than 1 GB", filepath.Base(from))
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
