package inline

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

const (
	maxSignatureTokens = 3500
	// A request waits firstSignatureWait for the signatures of a function that the cursor has just
	// entered, and otherwise signatureWait for the check of those that it has.
	firstSignatureWait = 300 * time.Millisecond
	signatureWait      = 2 * time.Millisecond
	// maxParseTime is how long files may be parsed before what there is gets used.
	maxParseTime = 600 * time.Millisecond
)

// signatureCache keeps the declarations from other files the same while the user types within one
// function, so that the server's prompt cache hits.
type signatureCache struct {
	latest     atomic.Pointer[signatures]
	members    atomic.Pointer[members]
	working    sync.Mutex    // one refresh runs at a time
	keystrokes atomic.Uint64 // counts them, so that a refresh which had to wait can tell that it is stale
}

type signatures struct {
	*gather.Signatures
	region
	budget  int
	partial bool // there was no time to read every file, or the index was not ready
}

// members is what the signatures lack of the value that before ends in.
type members struct {
	gather.Members
	signatures *gather.Signatures
	before     string // up to and including the dot
}

// keystroke is the state of a document when a completion is asked for.
type keystroke struct {
	code          *index.Index
	view          *workspace.View
	masker        *redact.Masker
	budget        int
	document      *workspace.Document
	before, after string
}

// gather starts to gather the signatures for a keystroke. It returns the function that waits for
// them, and adds them to a gap.
func (c *signatureCache) gather(ctx context.Context, at keystroke) (add func(*model.Gap)) {
	wait := firstSignatureWait
	if c.usable(at) != nil {
		wait = signatureWait
	}
	number := c.keystrokes.Add(1)
	timeout, done := time.After(wait), make(chan struct{})
	go func() {
		defer close(done)
		defer recovery.Recover(new(error))
		c.working.Lock()
		defer c.working.Unlock()
		if c.keystrokes.Load() != number {
			return // a later keystroke has its own refresh
		}
		// What is parsed serves the next keystroke, so this one's cancellation does not stop it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxParseTime)
		defer cancel()
		c.refresh(ctx, at)
	}()
	return func(gap *model.Gap) {
		select {
		case <-done:
		case <-timeout:
		case <-ctx.Done():
		}
		c.addTo(ctx, gap, at)
	}
}

func (c *signatureCache) addTo(ctx context.Context, gap *model.Gap, at keystroke) {
	known, files := c.usable(at), at.code.Peek(ctx, at.view)
	if known == nil || known.Withheld(files) {
		return
	}
	gap.Files = known.Files
	if found := c.membersFor(known, at); found != nil && !found.Withheld(files) {
		gap.Before = withComments(gap.Before, found.Comments)
	}
}

func (c *signatureCache) usable(at keystroke) *signatures {
	if known := c.latest.Load(); known != nil && known.budget == at.budget && known.holds(at) {
		return known
	}
	return nil
}

// refresh predicts again if the cursor has left the function, or one of the files has changed.
func (c *signatureCache) refresh(ctx context.Context, at keystroke) {
	ready, files := at.code.Status().Ready, at.code.Peek(ctx, at.view)
	site := sync.OnceValue(func() predict.Site { return gather.TypingSite(files, at.document, at.before+at.after, len(at.before)) })
	known := c.usable(at)
	if known != nil {
		c.refreshMembers(known, at, files, site)
	} else if last := c.latest.Load(); last != nil && last.budget == at.budget && last.adjoins(at, site()) {
		known = &signatures{last.Signatures, last.movedTo(at), last.budget, last.partial}
	}
	if known == nil || known.partial || known.Outdated(files, at.masker) {
		fresh := gather.SignaturesAt(files, at.masker, site(), at.budget)
		unparsed := site().Source.Language == nil // as it is when parsing has timed out
		known = &signatures{fresh, regionOf(at, site()), at.budget, !ready || unparsed || ctx.Err() != nil || files.LibrariesPartial()}
	}
	c.latest.Store(known)
	c.refreshMembers(known, at, files, site)
}

func (c *signatureCache) refreshMembers(known *signatures, at keystroke, files *index.Snapshot, site func() predict.Site) {
	if name, afterDot := predict.MemberAccess(at.before); afterDot && c.membersFor(known, at) == nil {
		c.members.Store(&members{known.MissingMembers(files, at.masker, site()), known.Signatures, at.before[:name]})
	}
}

// membersFor returns the members that were found for the value before the cursor, or nil.
func (c *signatureCache) membersFor(known *signatures, at keystroke) *members {
	name, _ := predict.MemberAccess(at.before)
	if found := c.members.Load(); found != nil && found.signatures == known.Signatures && found.before == at.before[:name] {
		return found
	}
	return nil
}

// withComments puts comments above the last line of before. There they leave the server's cache
// valid for all that comes earlier.
func withComments(before string, comments []string) string {
	start := strings.LastIndexByte(before, '\n') + 1
	var text strings.Builder
	text.WriteString(before[:start])
	for _, comment := range comments {
		text.WriteString(indentOf(before[start:]) + comment + "\n")
	}
	return text.String() + before[start:]
}
