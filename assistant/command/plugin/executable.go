package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"aiserve/assistant/support/spelling"
	"aiserve/assistant/workspace"
)

const (
	maxProgramBytes = 64 << 20
	headerBytes     = 1 << 10
	maxReplyBytes   = 1 << 20
	version         = 1
)

// readHeader finds what a script says of itself, in a comment near its top.
func (p *Plugin) readHeader(info fs.FileInfo) error {
	switch {
	case !info.Mode().IsRegular() || info.Mode()&0o111 == 0:
		return errors.New("it is not executable (chmod +x makes it so)")
	case info.Size() > maxProgramBytes:
		return fmt.Errorf("it is larger than %d MB", maxProgramBytes>>20)
	}
	start, err := workspace.ReadStart(p.Path, headerBytes)
	for line := range strings.Lines(workspace.Decode(string(start))) {
		switch key, value, _ := strings.Cut(strings.TrimLeft(line, "#/-; \t"), ":"); strings.ToLower(key) {
		case "description":
			p.Description = strings.TrimSpace(value)
		case "arguments":
			p.Arguments = strings.TrimSpace(value)
		}
	}
	return err
}

// Program reads an executable, with the digest that trust is given to. It is these bytes that
// run, so the file cannot be swapped after the check.
func (p Plugin) Program() (program []byte, digest string, err error) {
	if p.Fault != nil {
		return nil, "", p.Fault
	}
	program, err = workspace.ReadStart(p.Path, maxProgramBytes)
	// The system would not start a script that was saved on Windows.
	first, _, _ := bytes.Cut(program[:min(len(program), headerBytes)], []byte("\n"))
	if line := workspace.Decode(string(first)); strings.HasPrefix(line, "#!") && line != string(first) {
		program = []byte(workspace.Decode(string(program)))
	}
	return program, fmt.Sprintf("%x", sha256.Sum256(program)), err
}

// Request is what an executable reads from its standard input.
type Request struct {
	Version   int        `json:"version"`
	Arguments string     `json:"arguments"`
	Block     *Block     `json:"block,omitempty"`
	Selection *Selection `json:"selection,omitempty"`
}

// Block is a code block, for its processor.
type Block struct {
	Language string `json:"language"`
	Code     string `json:"code"`
}

// Selection is the selected text, or the declaration around the cursor.
type Selection struct {
	Path string `json:"path"`
	Line int    `json:"line"` // where it starts, from 1
	Text string `json:"text"`
}

// Encode writes the request as one line, with its texts passed through mask.
func (r Request) Encode(mask func(string) string) []byte {
	r.Version, r.Arguments = version, mask(r.Arguments)
	if r.Block != nil {
		r.Block = &Block{Language: r.Block.Language, Code: mask(r.Block.Code)}
	}
	if r.Selection != nil {
		r.Selection = &Selection{Path: r.Selection.Path, Line: r.Selection.Line, Text: mask(r.Selection.Text)}
	}
	encoded, _ := json.Marshal(r) // plain data cannot fail
	return append(encoded, '\n')
}

// Reply is what an executable wants done, in this order.
type Reply struct {
	Text    string
	Replace *string // the selection
	Files   []File
	Run     string
	Ask     string
}

// File is the whole new text of a file.
type File struct {
	Path    string
	Content *string
}

// Output collects an executable's standard output.
type Output struct {
	written bytes.Buffer
	Stop    func() // is called past the limit
}

func (o *Output) Write(p []byte) (int, error) {
	if o.Overflowed() {
		return len(p), nil
	}
	if o.written.Write(p); o.Overflowed() {
		o.Stop()
	}
	return len(p), nil
}

// Overflowed reports whether more was written than a reply may hold.
func (o *Output) Overflowed() bool { return o.written.Len() > maxReplyBytes }

// Reply reads what was written.
func (o *Output) Reply() (reply Reply, err error) {
	if o.Overflowed() {
		return reply, fmt.Errorf("its reply passed %d MB", maxReplyBytes>>20)
	}
	decoder := json.NewDecoder(strings.NewReader(workspace.Decode(o.written.String())))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&reply)
	if quoted, unknown := strings.CutPrefix(fmt.Sprint(err), "json: unknown field "); unknown {
		key, _ := strconv.Unquote(quoted) // the library has quoted it
		return reply, fmt.Errorf("its reply can have no key %.40q%s", key, spelling.Hint(key, strings.Fields("text replace files run ask path content")))
	} else if err != nil || decoder.More() {
		return reply, errors.Join(errors.New(`it must print one JSON object, such as {"text": "hello"}, and all else to standard error`), err)
	}
	for _, file := range reply.Files {
		if file.Path == "" || file.Content == nil {
			return reply, errors.New("each of its files needs a path and a content")
		}
	}
	return reply, nil
}
