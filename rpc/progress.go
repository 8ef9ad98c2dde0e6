package rpc

import (
	"context"
	"fmt"
)

type progressParams struct {
	Token any `json:"token"`
	Value any `json:"value,omitempty"`
}

type workDone struct {
	Kind        string `json:"kind"`
	Title       string `json:"title,omitempty"`
	Cancellable bool   `json:"cancellable,omitzero"`
}

func (s *Service) progress(token, value any) {
	if token != nil {
		s.Notify("$/progress", progressParams{token, value})
	}
}

// BeginProgress shows work under a token, which may be nil, and returns the function that ends it.
// The editor's Cancel button calls cancel.
func (s *Service) BeginProgress(token any, cancel context.CancelFunc) (end func()) {
	s.cancels.Store(fmt.Sprint(token), cancel)
	s.progress(token, workDone{Kind: "begin", Title: "Ask AI", Cancellable: true})
	return func() {
		s.cancels.Delete(fmt.Sprint(token))
		s.progress(token, workDone{Kind: "end"})
	}
}

func (s *Service) cancelProgress(params progressParams) {
	if cancel, ok := s.cancels.Load(fmt.Sprint(params.Token)); ok && params.Token != nil {
		cancel.(context.CancelFunc)()
	}
}
