package job

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const (
	keptBytes    = 128 << 10 // the least that a log keeps of its end
	contextBytes = 16 << 10  // on each side of the lines that are masked

	liveInterval = 100 * time.Millisecond
	liveBytes    = 8 << 10
)

// Log keeps the end of a running command's output. It gives out only whole lines, and masks them
// together with the lines around them, so it does not matter where a write has cut a secret.
type Log struct {
	mu       sync.Mutex
	text     []byte // starts with a line
	lines    int    // the whole lines that were ever written
	overlong bool   // the unfinished line has been dropped, and so is its rest
}

// Write implements io.Writer.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	size := len(p)
	if l.overlong {
		end := bytes.IndexByte(p, '\n')
		if end < 0 {
			return size, nil
		}
		p, l.overlong = p[end:], false
	}
	l.text, l.lines = append(l.text, p...), l.lines+bytes.Count(p, []byte("\n"))
	if len(l.text) <= 2*keptBytes {
		return size, nil
	}
	if unfinished := bytes.LastIndexByte(l.text, '\n') + 1; len(l.text)-unfinished > keptBytes {
		l.text, l.overlong = append(l.text[:unfinished], marker.Note("a very long line was left out")...), true
	}
	start := bytes.LastIndexByte(l.text[:max(0, len(l.text)-keptBytes)], '\n') + 1
	l.text = slices.Delete(l.text, 0, start)
	return size, nil
}

// end completes the last line, once nothing more can come.
func (l *Log) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.text) > 0 && !bytes.HasSuffix(l.text, []byte("\n")) {
		l.text, l.lines = append(l.text, '\n'), l.lines+1
	}
	l.text = bytes.Clone(l.text) // This frees the room for more.
}

// Drop frees the text of a log that has ended.
func (l *Log) Drop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines > 0 {
		l.text = []byte(marker.Note("this output is no longer kept") + "\n")
	}
}

// Lines counts the whole lines that have been written.
func (l *Log) Lines() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}

// Excerpt is some lines of a log.
type Excerpt struct {
	Text    string // masked and printable
	Skipped int    // the lines before Text that were wanted, and did not fit or were no longer kept
	next    int    // the number of the line after Text
}

// String returns the text, after a marker for the skipped lines.
func (e Excerpt) String() string {
	if e.Skipped == 0 {
		return e.Text
	}
	return marker.LinesBefore(e.Skipped) + "\n" + e.Text
}

// read returns the last limit bytes of the lines that are numbered from first up to end. It goes
// past end where much has followed, so that a flood of output does not leave its reader behind.
func (l *Log) read(first, end, limit int, mask func(string) string) Excerpt {
	l.mu.Lock()
	lines := slices.Collect(strings.Lines(string(l.text[:bytes.LastIndexByte(l.text, '\n')+1])))
	oldest := l.lines - len(lines)
	l.mu.Unlock()

	to := max(end-oldest, goBack(lines, len(lines), contextBytes))
	if to == len(lines) && to > 0 && inPrivateKey(lines[goBack(lines, to, contextBytes):]) {
		to-- // A key's short last line is recognised only by the line after it.
	}
	from := max(first-oldest, min(goBack(lines, to, limit), to-1), 0)
	if from >= to {
		return Excerpt{next: first}
	}
	before, wanted, after := printable(lines[goBack(lines, from, contextBytes):from]), printable(lines[from:to]), printable(lines[to:])
	masked := slices.Collect(strings.Lines(mask(before + wanted + after))) // Masking keeps every line where it was.
	masked = masked[min(len(masked), strings.Count(before, "\n")):]
	text := strings.Join(masked[:min(len(masked), strings.Count(wanted, "\n"))], "")
	if len(text) > limit {
		text = marker.Cut + strings.ToValidUTF8(text[len(text)-limit+len(marker.Cut):], "")
	}
	return Excerpt{Text: text, Skipped: oldest + from - first, next: oldest + to}
}

// goBack returns the index of the earliest line from which those up to end hold at most size bytes.
func goBack(lines []string, end, size int) int {
	for ; end > 0 && len(lines[end-1]) <= size; end-- {
		size -= len(lines[end-1])
	}
	return end
}

// inPrivateKey reports whether the last of the lines may belong to a private key that has not ended.
func inPrivateKey(lines []string) bool {
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, "PRIVATE KEY") {
			return strings.Contains(line, "-----BEGIN")
		}
		if strings.Contains(strings.TrimSpace(line), " ") {
			break
		}
	}
	return false
}

func printable(lines []string) string {
	return textutil.Printable(workspace.Decode(strings.Join(lines, "")))
}

// Follow calls show with the new lines from time to time, until stop is called. A line waits for
// one interval, since what follows it may show it to be a secret. So a quick command shows nothing.
func (l *Log) Follow(mask func(string) string, show func(Excerpt)) (stop func()) {
	stopped := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for shown, seen := 0, 0; ; {
			select {
			case <-stopped:
				return
			case <-time.After(liveInterval):
			}
			ripe := seen
			if seen = l.Lines(); ripe <= shown {
				continue
			}
			excerpt := l.read(shown, ripe, liveBytes, mask)
			if shown = excerpt.next; excerpt.Text != "" {
				show(excerpt)
			}
		}
	})
	return func() {
		close(stopped)
		following.Wait()
	}
}
