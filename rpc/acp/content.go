package acp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"mime"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	conversation "aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// messageBuilder makes one message of a prompt's blocks.
type messageBuilder struct {
	command.Message
	assistant *assistant.Assistant
	editor    workspace.Editor
	folder
}

// messageOf reads a prompt. A linked selection becomes the location and any other linked file a
// mention, so that both get the usual context, privacy rules and masking.
func (s *session) messageOf(blocks []sdk.ContentBlock, editor workspace.Editor) (command.Message, error) {
	b := &messageBuilder{assistant: s.assistant, editor: editor, folder: s.folder}
	for _, block := range b.withRegions(blocks) {
		if err := b.add(block); err != nil {
			return command.Message{}, event.BadRequest("%w", err)
		}
	}
	if strings.TrimSpace(b.Text) == "" && len(b.Images) > 0 {
		b.Text = "Look at this."
	}
	return b.Message, nil
}

func (b *messageBuilder) add(block sdk.ContentBlock) error {
	switch {
	case block.Text != nil:
		b.addWords(block.Text.Text)
		return nil
	case block.Image != nil:
		return b.addImage("image", block.Image.Data)
	case block.ResourceLink != nil:
		return b.addResource(parseLink(block.ResourceLink.Uri), "")
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		embedded := block.Resource.Resource.TextResourceContents
		return b.addResource(parseLink(embedded.Uri), embedded.Text)
	case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
		embedded := block.Resource.Resource.BlobResourceContents
		return b.addImage(path.Base(embedded.Uri), embedded.Blob)
	}
	return errors.New("a prompt may hold text, images, links and resources, and nothing else")
}

func (b *messageBuilder) addWords(words string) { b.Text = keptApart(b.Text, words) }

// keptApart joins the texts of two blocks, since a mention must stand between spaces.
func keptApart(first, second string) string {
	if first != "" && strings.TrimRight(first, " \n\t") == first && strings.TrimLeft(second, " \n\t") == second {
		return first + " " + second
	}
	return first + second
}

func (b *messageBuilder) addImage(name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("the data of %.80q is not base64: %w", name, err)
	}
	b.Images = append(b.Images, conversation.Image{Name: name, Data: data})
	return nil
}

// addResource adds a link, with the text that the client has embedded for it, if any.
func (b *messageBuilder) addResource(to link, embedded string) error {
	if to.path == "" {
		b.addWords(to.uri)
		b.attach(to.uri, embedded)
		return nil
	}
	name, inside := workspace.Relative(b.root, to.path)
	if !inside && embedded == "" {
		return fmt.Errorf("%.200s: %w", workspace.PathOf(to.uri), workspace.ErrOutside)
	}
	current, err := b.assistant.ReadLinked(b.editor, to.uri)
	missing := errors.Is(err, fs.ErrNotExist)
	if !inside {
		name = path.Base(name)
	}
	switch {
	case missing && embedded == "", !inside && !missing && err != nil:
		return fmt.Errorf("%.200s cannot be sent: %w", name, err)
	case missing || !inside:
		b.addWords(name + to.lines())
		b.attach(name+to.lines(), embedded)
		return nil
	case errors.Is(err, workspace.ErrBinary) && strings.HasPrefix(mime.TypeByExtension(path.Ext(name)), "image/"):
		b.Images = append(b.Images, conversation.Image{Path: to.path})
		return nil
	case err != nil:
		return b.mention(name, to) // It is a folder, or else the turn says why it is withheld.
	case !strings.Contains(current, strings.TrimSpace(workspace.Decode(embedded))):
		b.attach(name+to.lines()+", as the editor shows it", embedded)
	}
	return b.point(name, to)
}

// point has a file of the workspace sent. A command such as /edit acts on the first one.
func (b *messageBuilder) point(name string, to link) error {
	isCommand := strings.HasPrefix(strings.TrimSpace(b.Text), "/")
	if b.Location != nil || to.first == 0 && !isCommand {
		return b.mention(name, to)
	}
	b.Location = workspace.WholeFile(to.uri)
	if to.first == 0 {
		return b.mention(name, to) // A command such as /read takes it as its argument.
	}
	start := workspace.Position{Line: to.first - 1}
	b.Location.Range = workspace.Range{Start: start, End: start}
	if to.last > 0 {
		b.Location.Range.End = workspace.Position{Line: to.last - 1, Character: math.MaxInt32}
	}
	if !isCommand {
		b.addWords(name + to.lines())
	}
	return nil
}

func (b *messageBuilder) mention(name string, to link) error {
	mention, err := command.Mention(name)
	b.addWords(mention + to.lines())
	return err
}

func (b *messageBuilder) attach(label, text string) {
	if text != "" {
		b.Input += textutil.Verbatim(label) + ":\n" + strings.TrimRight(workspace.Decode(text), "\n") + "\n\n"
	}
}

// link is what a URI in a prompt points to.
type link struct {
	uri         string // of a file, without its query and its lines
	path        string // the real path of its folder, and its own name, which may be a private one; "" if it is no file
	first, last int    // lines from 1. With no last, first is a cursor. With neither, the whole file is meant
}

// linesPattern matches the end of a URI as clients write it: #L5, #L5:9, #L5-9 or #L5-L9, after any query.
var linesPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\?[^/#]*)?#L([1-9]\d{0,8})(?:[-:]L?([1-9]\d{0,8}))?$`)
})

func parseLink(uri string) link {
	if strings.HasPrefix(uri, "/") {
		uri = workspace.URIOf(uri)
	}
	parsed := link{uri: uri}
	if workspace.PathOf(uri) == "" {
		return parsed
	}
	if match := linesPattern().FindStringSubmatch(uri); match != nil {
		parsed.uri = strings.TrimSuffix(uri, match[0])
		parsed.first, _ = strconv.Atoi(match[1]) // The pattern admits only a number, or for the last line nothing.
		parsed.last, _ = strconv.Atoi(match[2])
		if parsed.last > 0 && parsed.last < parsed.first {
			parsed.first, parsed.last = parsed.last, parsed.first
		}
	}
	folder, name := filepath.Split(workspace.PathOf(parsed.uri))
	parsed.path = filepath.Join(workspace.RealPath(folder), name)
	return parsed
}

// lines writes the link's lines as a mention does.
func (l link) lines() string {
	if l.first == 0 {
		return ""
	}
	return fmt.Sprintf(":%d-%d", l.first, cmp.Or(l.last, l.first))
}
