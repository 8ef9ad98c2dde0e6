package workspace

import "sync"

// FetchBuffer is Buffer for a file that someone has named, or that is about to be changed. An
// editor that cannot list its buffers is asked for this one, once in a view. The files that a
// search or the resolver passes through are too many to ask for.
func (v *View) FetchBuffer(name string) *Document {
	if document := v.Buffer(name); document != nil || v.Fetch == nil {
		return document
	}
	resolved, err := v.Resolve(name, false)
	if err != nil || v.IsFolder(resolved) {
		return nil
	}
	v.fetched.LoadOrStore(resolved, sync.OnceValue(func() *Document { return v.Fetch(v.Abs(resolved)) }))
	v.fetchedBuffer(resolved)
	return v.Buffer(name) // A link has no buffer of its own.
}

// fetchedBuffer returns what FetchBuffer has got for name, or nil.
func (v *View) fetchedBuffer(name string) *Document {
	if v.Fetch == nil {
		return nil
	}
	if fetch, asked := v.fetched.Load(name); asked {
		return fetch.(func() *Document)()
	}
	return nil
}
