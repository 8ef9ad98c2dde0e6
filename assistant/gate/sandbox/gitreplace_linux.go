package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
)

// fillRefs gives the mask the repository's refs, and a replace ref for each withheld blob.
func (m *gitMask) fillRefs(ctx context.Context, blobs []string) error {
	if m.usesReftable() {
		if err := m.copyReftable(); err != nil {
			return err
		}
	}
	if len(blobs) == 0 {
		return m.extend("packed-refs", "packed-refs", "")
	}
	placeholders, err := m.writePlaceholders(ctx, blobs)
	if err != nil {
		return err
	}
	var lines strings.Builder
	if m.usesReftable() {
		for i, blob := range blobs {
			fmt.Fprintf(&lines, "update refs/replace/%s %s\n", blob, placeholders[i])
		}
		_, err := gitOutput(gitCommand(ctx, m.dir, "update-ref", "--stdin"), lines.String())
		return err
	}
	packed, err := m.read("packed-refs")
	if err != nil {
		return err
	}
	if bytes.HasPrefix(packed, []byte("#")) { // the header promises that the lines are sorted
		_, packed, _ = bytes.Cut(packed, []byte("\n"))
	}
	for i, blob := range blobs {
		fmt.Fprintf(&lines, "%s refs/replace/%s\n", placeholders[i], blob)
	}
	return m.lazy.write(m.own("packed-refs.lazy"), append(packed, lines.String()...))
}

func (m *gitMask) copyReftable() error {
	list, err := m.read("reftable/tables.list")
	if err != nil {
		return err
	}
	own, err := os.OpenRoot(m.own("reftable"))
	if err != nil {
		return err
	}
	defer func() { _ = own.Close() }()
	for table := range strings.FieldsSeq(string(list)) {
		content, err := m.read("reftable/" + table)
		if err := cmp.Or(err, own.WriteFile(table, content, 0o600)); err != nil {
			return err
		}
	}
	return own.WriteFile("tables.list", list, 0o600)
}

// writePlaceholders stores a placeholder for each blob, and returns their names. They differ from
// one another, so that a diff still shows that a withheld file changed.
func (m *gitMask) writePlaceholders(ctx context.Context, blobs []string) ([]string, error) {
	// The placeholders last for one command, so they need not reach the disk.
	config := "[core]\nrepositoryFormatVersion = 1\nbare = true\nfsync = none\n[fastimport]\nunpackLimit = 0\n[extensions]\n"
	if len(blobs[0]) > len(emptyBlobs[0]) {
		config += "objectFormat = sha256\n"
	}
	if m.usesReftable() {
		config += "refStorage = reftable\n"
	}
	err := cmp.Or(os.WriteFile(m.own("config"), []byte(config), 0o600),
		os.WriteFile(m.own("HEAD"), []byte("ref: refs/heads/main\n"), 0o600), os.Mkdir(m.own("refs"), 0o700))
	if err != nil {
		return nil, err
	}
	var stream strings.Builder
	for _, blob := range blobs {
		text := fmt.Sprintf("[aiserve withholds this file: version %.8s]\n", blob)
		fmt.Fprintf(&stream, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(text), text)
	}
	output, err := gitOutput(gitCommand(ctx, m.dir, "fast-import", "--quiet", "--depth=0"), stream.String())
	names := strings.Fields(output)
	if err == nil && len(names) != len(blobs) {
		err = fmt.Errorf("git stored %d of %d placeholders", len(names), len(blobs))
	}
	return names, err
}
