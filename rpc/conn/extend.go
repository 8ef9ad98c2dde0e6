package conn

import "go.lsp.dev/jsonrpc2"

// Error is an error with a code that a protocol over JSON-RPC defines.
func Error(code int32, message string) error { return jsonrpc2.NewError(jsonrpc2.Code(code), message) }

// Cancel does what $/cancelRequest does, for a protocol that has another name for it. id is as encoding/json decodes it.
func (c *Conn) Cancel(id any) { c.cancel(cancelParams{ID: id}) }
