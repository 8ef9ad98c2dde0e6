package journal

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The names of files inside the journal's folders.
const (
	lockName   = "lock"
	recordName = "record"
	usedStamp  = "used"
	endedStamp = "ended"
)

// largeRecord is the size from which a record makes the journal check its limits at once.
const largeRecord = 1 << 20

// Pending is a change that has been recorded, and is not finished. Its process holds a lock on it,
// so a pending change with no lock belongs to a process that has died.
type Pending struct {
	Record
	journal Journal
	dir     string
	lock    *flock.Flock
}

// Begin stores a record before its changes are made. The caller must call Finish or Discard.
func (j Journal) Begin(record Record) (*Pending, error) {
	record.Version = formatVersion
	p := j.pending(filepath.Join(j.Dir, "pending", url.QueryEscape(record.ID)))
	p.Record = record
	err := os.MkdirAll(p.dir, 0o700)
	if err == nil {
		err = p.lock.Lock()
	}
	if err == nil {
		err = j.markUsed(record.Conversation)
	}
	if err == nil {
		err = p.Save()
	}
	if err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

func (j Journal) pending(dir string) *Pending {
	return &Pending{journal: j, dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
}

// markUsed keeps a conversation's folder from being pruned.
func (j Journal) markUsed(conversation string) error {
	if _, err := os.Stat(j.pruneStamp()); errors.Is(err, fs.ErrNotExist) {
		j.prune(MaxBytes)
	}
	dir := j.conversationDir(conversation)
	if err := os.MkdirAll(filepath.Join(dir, "records"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, usedStamp), []byte(time.Now().Format(time.RFC3339)), 0o600)
}

// Save stores the record again, after its changes have been altered.
func (p *Pending) Save() error { return writeGob(filepath.Join(p.dir, recordName), p.Record) }

// Finish makes the saved record one that Read finds. It fails if the conversation has been deleted meanwhile.
func (p *Pending) Finish() error {
	defer p.Discard()
	path, now := p.journal.finishedPath(p.Header), time.Now()
	_ = os.Mkdir(filepath.Dir(path), 0o700) // It is mostly there already.
	if err := os.Rename(filepath.Join(p.dir, recordName), path); err != nil {
		return err
	}
	_ = os.Chtimes(path, now, now) // The time only orders the records.
	if info, err := os.Stat(path); err == nil && info.Size() >= largeRecord {
		p.journal.prune(MaxBytes)
	}
	return nil
}

// Discard drops the record. It ignores errors, because pruning removes whatever is left.
func (p *Pending) Discard() {
	_ = os.Remove(filepath.Join(p.dir, recordName)) // Without it, no other process takes the folder over.
	p.Release()
	_ = os.RemoveAll(p.dir)
}

// Release gives the record up, so that Interrupted finds it.
func (p *Pending) Release() { _ = p.lock.Unlock() }

// Interrupted returns the changes whose processes have died. The caller must call Finish, Discard or Release on each.
func (j Journal) Interrupted() (found []*Pending) {
	for _, file := range listFiles(filepath.Join(j.Dir, "pending"), "*/"+recordName) {
		p := j.pending(filepath.Dir(file.path))
		if locked, _ := p.lock.TryLock(); !locked {
			continue
		}
		var err error
		if p.Record, err = readRecord(file.path); err != nil {
			p.Release() // Its process has just finished it, or a newer aiserve must read it.
			continue
		}
		if _, err := os.Stat(j.conversationDir(p.Conversation)); errors.Is(err, fs.ErrNotExist) {
			p.Discard() // Its conversation has been deleted.
			continue
		}
		found = append(found, p)
	}
	return found
}

// LockWrites waits until no other edit of this user is being written, in any window or workspace.
// It returns the function that unlocks.
func (j Journal) LockWrites(ctx context.Context) (unlock func(), err error) {
	return lockFile(ctx, filepath.Join(j.stateDir(), "write.lock"))
}

func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	const retryDelay = 2 * time.Millisecond
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, retryDelay); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
