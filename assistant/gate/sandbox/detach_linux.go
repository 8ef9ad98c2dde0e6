package sandbox

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"aiserve/assistant/workspace"
)

// Nothing inside the sandbox can take a mount away, but replacing the file from outside does. So
// before a command moves or removes an unsaved file, aiserve detaches it: it puts the buffer's copy
// on disk, as an ordinary file. Tools such as git apply remove a file only to write it anew. If the
// file is there at the end, its text therefore goes to the buffer, and the saved version is put back.

// detachSocket is where the helper asks for that. The command can ask too, and gains no more than with rm.
const detachSocket = "/run/aiserve/detach"

// diskVersion is what a file held.
type diskVersion struct {
	content  []byte
	mode     fs.FileMode
	modified time.Time
}

// serveDetach answers the helper until stop is called. If it cannot, the files stay mounted.
func serveDetach(j *invocation, table mountTable, files []*unsavedFile) (stop func()) {
	if len(files) == 0 || j.StillUnsaved == nil || !table.above(detachSocket).isCover() {
		return func() {}
	}
	listener, err := listenIn(j.temp, "detach")
	if err != nil {
		return func() {}
	}
	table.add(mount{From: filepath.Join(j.temp, "detach"), To: detachSocket})
	for _, file := range files {
		if file.folder, err = os.OpenRoot(filepath.Dir(file.path)); err == nil {
			j.cleanups = append(j.cleanups, func() { _ = file.folder.Close() })
		}
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			answerDetach(connection, files)
		}
	})
	stop = sync.OnceFunc(func() {
		_ = listener.Close() // Its socket goes with the temporary folder.
		serving.Wait()
	})
	j.cleanups = append(j.cleanups, stop)
	return stop
}

// listenIn goes through the folder's descriptor, because the path of a socket may have only 107 bytes.
func listenIn(dir, name string) (net.Listener, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), name)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

func answerDetach(connection net.Conn, files []*unsavedFile) {
	defer func() { _ = connection.Close() }()
	_ = connection.SetDeadline(time.Now().Add(5 * time.Second)) // A socket always takes one.
	asked, _ := bufio.NewReader(io.LimitReader(connection, unix.PathMax)).ReadString(0)
	for _, file := range files {
		if asked == file.path+"\x00" && file.folder != nil && file.saved == nil {
			_ = file.detach() // The command's call then fails, and the result gives the cure.
		}
	}
}

func (f *unsavedFile) detach() error {
	name := filepath.Base(f.path)
	saved, err := readVersion(f.folder, name)
	if err != nil {
		return err
	}
	temp, err := os.OpenRoot(filepath.Dir(f.copied))
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }()
	seen, err := readVersion(temp, filepath.Base(f.copied))
	if err != nil {
		return err
	}
	if err := seen.replace(f.folder, name); err != nil {
		return err
	}
	f.saved = &saved
	return nil
}

// reportDetached puts the saved version back if the command has written the file anew. Otherwise the disk stays as the command left it.
func (f *unsavedFile) reportDetached(j *invocation, result *Result) {
	name, _ := workspace.Relative(j.Policy.Root, f.path)
	if left, err := f.putBack(j); err == nil {
		f.reportText(left, result)
		return
	} else if errors.Is(err, fs.ErrNotExist) {
		result.Notes = append(result.Notes, name+" is gone from the disk, and its unsaved text is still in the editor. Saving it there would bring the file back.")
	}
	result.Displaced = append(result.Displaced, f.path)
}

// putBack returns what the command had left in the file.
func (f *unsavedFile) putBack(j *invocation) (left []byte, err error) {
	folder, err := os.OpenRoot(filepath.Dir(f.path)) // The command may have made the folder anew too.
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	name := filepath.Base(f.path)
	found, err := readVersion(folder, name)
	switch {
	case err != nil:
		return nil, err
	// A link or a renamed folder could have brought a protected file here. The command cannot have written such a one.
	case workspace.RealPath(f.path) != f.path || found.modified.Before(j.start):
		return nil, errors.New("another file has taken its place")
	case !j.StillUnsaved(f.path):
		return nil, errors.New("the user may have saved it")
	}
	return found.content, f.saved.replace(folder, name)
}

func readVersion(folder *os.Root, name string) (diskVersion, error) {
	file, err := folder.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0) // A pipe must not block.
	if err != nil {
		return diskVersion{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return diskVersion{}, err
	} else if !info.Mode().IsRegular() || info.Size() >= maxRewrittenBytes {
		return diskVersion{}, errors.New("it is too large, or no regular file")
	}
	content, err := io.ReadAll(io.LimitReader(file, maxRewrittenBytes))
	return diskVersion{content: content, mode: info.Mode().Perm(), modified: info.ModTime()}, err
}

// replace writes the version atomically. With its old time, an editor does not take the file for changed.
func (v diskVersion) replace(folder *os.Root, name string) error {
	draftName := ".aiserve-" + rand.Text()
	draft, err := folder.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(v.content)
	if err = errors.Join(err, draft.Chmod(v.mode), draft.Close(), folder.Chtimes(draftName, time.Time{}, v.modified)); err == nil {
		err = folder.Rename(draftName, name)
	}
	if err != nil {
		_ = folder.Remove(draftName) // The first error is the one to report.
	}
	return err
}
