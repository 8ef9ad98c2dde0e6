package acp

import (
	"io/fs"
	"os"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
)

// buffer is what is known of one file in the client.
type buffer struct {
	key  string
	text string      // as the client last gave it
	base string      // the disk's decoded text when the buffer was last in step with it
	info fs.FileInfo // the file when it was last looked at; nil if there was none

	behind   bool // the file has changed on disk since base, and the editor may not have reloaded it
	untraced bool // the file may have changed on disk between turns, or before the client first gave it
	asked    bool // the client has given its text in this turn

	unsaved  bool
	inexact  bool // the client could not write the file's bytes back
	bypassed bool // it is inexact, and this turn has changed it on disk
}

func newBuffer(key string) *buffer {
	b := &buffer{key: key, base: workspace.Decode(rawText(key))}
	b.restat()
	return b
}

// traceBase is for a buffer whose file has changed while nobody asked the client about it. overwritten
// gives the file's earlier texts. If the buffer is as near to one of those as to the disk, it is behind.
func (b *buffer) traceBase(overwritten func() []string) {
	b.untraced = false
	onDisk, plain := workspace.Decode(rawText(b.key)), workspace.Decode(b.text)
	if plain == onDisk {
		return
	}
	if base := edit.Nearest(plain, append(overwritten(), onDisk)...); base != onDisk {
		b.base, b.behind = base, true
	}
}

// restat reports whether the file has been written, made or removed since the last call.
func (b *buffer) restat() (changed bool) {
	old := b.info
	b.info, _ = os.Stat(b.key) // nil says all that is needed.
	if old == nil || b.info == nil {
		return (old == nil) != (b.info == nil)
	}
	return !old.ModTime().Equal(b.info.ModTime()) || old.Size() != b.info.Size() || !os.SameFile(old, b.info)
}

// noticeDiskChange is called during a turn, when a change on disk is most likely the turn's own.
func (b *buffer) noticeDiskChange() {
	if b.restat() {
		b.behind, b.bypassed = true, b.inexact
		b.asked = b.asked && !b.unsaved // The change may be the user's save.
	}
}

// document compares the client's text with the disk. It returns nil if the file is to be read and written on disk.
func (b *buffer) document(canWrite bool) *workspace.Document {
	raw := rawText(b.key)
	onDisk, plain, text := workspace.Decode(raw), workspace.Decode(b.text), b.text
	b.unsaved, b.inexact = false, false
	switch {
	case plain == onDisk:
		b.base = onDisk
		if !canWrite || b.info == nil || b.info.Mode().Perm()&0o200 == 0 {
			return nil
		}
		// With mixed line ends or another encoding, lines that an edit does not touch could change.
		if b.inexact = raw != text && raw != styleOf(raw).apply(plain); b.inexact {
			return nil
		}
	case plain == b.base:
		b.behind = true // The editor has not reloaded the file, and has nothing to lose.
		return nil
	case b.behind: // The user has typed in an old version, which a view merges with the disk.
		b.unsaved = true
	default:
		b.base, b.unsaved = onDisk, true
	}
	document := workspace.Document{URI: workspace.URIOf(b.key), Key: b.key, Text: text}
	return workspace.Editor{}.Open(document.BasedOn(b.base)).Documents()[0]
}

// rawText returns a file's bytes, or "" if it has none to give.
func rawText(key string) string {
	raw, _ := workspace.ReadStart(key, workspace.MaxFileBytes)
	return string(raw)
}

const byteOrderMark = "\uFEFF"

// style is what editors hide of a file, and put back when they save it.
type style struct{ marked, crlf bool }

func styleOf(raw string) style {
	ends := strings.Count(raw, "\n")
	return style{marked: strings.HasPrefix(raw, byteOrderMark), crlf: ends > 0 && ends == strings.Count(raw, "\r\n")}
}

// apply gives plain text the style.
func (s style) apply(plain string) string {
	if s.crlf {
		plain = strings.ReplaceAll(strings.ReplaceAll(plain, "\r\n", "\n"), "\n", "\r\n")
	}
	if s.marked {
		plain = byteOrderMark + strings.TrimPrefix(plain, byteOrderMark)
	}
	return plain
}
