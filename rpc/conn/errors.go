package conn

import (
	"encoding/json"
	"errors"
	"fmt"

	"aiserve/assistant/support/recovery"

	"go.lsp.dev/jsonrpc2"
)

// requestFailed is LSP's code for a valid request that could not be carried out.
const requestFailed jsonrpc2.Code = -32803

// The errors of a server's life cycle.
var (
	ErrNotInitialized error = jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	ErrOutOfTurn      error = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "this request is not valid after initialize or shutdown")
)

// InvalidParams is an error that blames the request.
func InvalidParams(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.InvalidParams, fmt.Sprintf(format, args...))
}

// WithData attaches plain data to an error.
func WithData(err error, data any) error {
	original, _ := errors.AsType[*jsonrpc2.Error](coded(err))
	detailed := *original
	detailed.Data, _ = json.Marshal(data) // Plain data cannot fail.
	return &detailed
}

// coded gives every error a JSON-RPC code.
func coded(err error) error {
	if _, ok := errors.AsType[*jsonrpc2.Error](err); ok || err == nil {
		return err
	}
	if errors.Is(err, recovery.ErrPanic) {
		return jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())
	}
	return jsonrpc2.NewError(requestFailed, err.Error())
}
