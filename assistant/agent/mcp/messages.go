package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"aiserve/assistant/support/marker"
)

const maxMessageBytes = sdk.DefaultMaxLineLength

var errTooLarge = fmt.Errorf("it sent a message of more than %d MB", maxMessageBytes>>20)

// isMessage reports whether text is a JSON-RPC message, or a batch of them.
func isMessage(text []byte) bool {
	if !json.Valid(text) {
		return false
	}
	if batch := gjson.ParseBytes(text); batch.IsArray() {
		text = []byte(batch.Get("0").Raw)
	}
	_, err := jsonrpc.DecodeMessage(text)
	return err == nil
}

// repairMessage replaces the items of a result that the SDK cannot decode, since one of them would
// cost the whole result. It tells observe the message's method.
func repairMessage(message []byte, observe func(method string)) []byte {
	observe(gjson.GetBytes(message, "method").Str)
	message = repairItems(message, "result.tools", repairEntry[sdk.Tool]("name", "description", "inputSchema"))
	message = repairItems(message, "result.prompts", repairEntry[sdk.Prompt]("name", "description", "arguments"))
	message = repairItems(message, "result.resources", repairEntry[sdk.Resource]("uri", "name", "description"))
	return repairItems(message, "result.content", repairContent)
}

// repairItems passes each item of the array at path through repair.
func repairItems(message []byte, path string, repair func(item gjson.Result) string) []byte {
	list := gjson.GetBytes(message, path)
	if !list.IsArray() {
		return message
	}
	var items [][]byte
	for _, item := range list.Array() {
		items = append(items, []byte(repair(item)))
	}
	repaired, err := sjson.SetRawBytes(message, path, fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(","))))
	if err != nil {
		return message
	}
	return repaired
}

// repairEntry reduces an entry that is no T to those of the needed fields that can be read.
func repairEntry[T any](needed ...string) func(gjson.Result) string {
	return func(item gjson.Result) string {
		if decodes[T](item.Raw) {
			return item.Raw
		}
		kept := "{}"
		for _, field := range needed {
			if more, err := sjson.SetRaw(kept, field, item.Get(field).Raw); err == nil && decodes[T](more) {
				kept = more
			}
		}
		return kept
	}
}

func repairContent(item gjson.Result) string {
	bare, _ := sjson.Delete(item.Raw, "annotations") // If that fails, the result does not decode.
	for _, each := range []string{item.Raw, bare} {
		if each != "" && decodes[sdk.CallToolResult](`{"content":[`+each+`]}`) {
			return each
		}
	}
	return fmt.Sprintf(`{"type":"text","text":%q}`, marker.NotText)
}

func decodes[T any](text string) bool { return json.Unmarshal([]byte(text), new(T)) == nil }

// lineFilter is a reader whose lines pass through a function. A line for which that returns nil is dropped.
type lineFilter struct {
	io.Closer
	lines   *bufio.Scanner
	filter  func(line []byte) []byte
	pending bytes.Buffer
}

func filterLines(source io.ReadCloser, filter func(line []byte) []byte) *lineFilter {
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, maxMessageBytes)
	return &lineFilter{Closer: source, lines: lines, filter: filter}
}

func (f *lineFilter) Read(p []byte) (int, error) {
	for f.pending.Len() == 0 {
		if !f.lines.Scan() {
			return 0, f.failure()
		}
		if line := f.filter(f.lines.Bytes()); line != nil {
			f.pending.Write(line)
			f.pending.WriteByte('\n')
		}
	}
	return f.pending.Read(p)
}

func (f *lineFilter) failure() error {
	switch err := f.lines.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return errTooLarge
	default:
		return err
	}
}
