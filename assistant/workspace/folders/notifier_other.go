//go:build !linux

package folders

import "errors"

// notifier is never made here. Other systems report changes only after a delay, so a question could miss one.
type notifier struct{}

func newNotifier() *notifier { return nil }

func maxWatches() int { return 0 }

func (*notifier) add(string) (int, error) { return 0, errors.ErrUnsupported }
func (*notifier) remove(int)              {}
func (*notifier) drain(func(change))      {}
func (*notifier) close()                  {}
