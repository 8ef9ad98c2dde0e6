package conn

import "context"

// Method handles one kind of message. It runs on the reader, in wire order, so it must be
// quick and must not call the peer. What is slow goes into the Work that it returns.
type Method func(decode func(params any) error) (result any, work Work, err error)

// Work runs beside later messages. Its context ends on $/cancelRequest and when the input does.
type Work func(ctx context.Context) (any, error)

// Notification adapts a handler that has no result.
func Notification[P any](handle func(P)) Method {
	return Immediate(func(params P) (any, error) {
		handle(params)
		return nil, nil
	})
}

// Immediate adapts a handler that answers before the next message is read.
func Immediate[P any](handle func(P) (any, error)) Method {
	return func(decode func(any) error) (any, Work, error) {
		var params P
		if err := decode(&params); err != nil {
			return nil, nil, err
		}
		result, err := handle(params)
		return result, nil, err
	}
}

// Concurrent adapts a handler that takes its snapshot in wire order, and then works at length.
func Concurrent[P any](prepare func(P) Work) Method {
	return func(decode func(any) error) (any, Work, error) {
		var params P
		if err := decode(&params); err != nil {
			return nil, nil, err
		}
		return nil, prepare(params), nil
	}
}
