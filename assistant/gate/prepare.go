package gate

import (
	"context"
	"sync"

	"aiserve/assistant/gate/sandbox"
)

// Prepare does in the background what would otherwise delay a turn's first command. The caller must call stop.
func (g *Gate) Prepare(ctx context.Context) (stop func()) {
	s := g.session
	s.Code.Folders.Watch()
	ctx, cancel := context.WithCancel(ctx)
	var preparing sync.WaitGroup
	if g.CheckWritable() == nil {
		preparing.Go(func() {
			sandbox.Name()
			s.LearnSettingsFilesAhead(ctx)
		})
	}
	return func() {
		cancel()
		preparing.Wait()
	}
}
