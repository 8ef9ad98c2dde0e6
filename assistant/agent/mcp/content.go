package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
)

// maxImages is the most images that one result, resource or prompt may bring.
const maxImages = 4

// Content is what a server has sent, in the forms that a model takes. Its text is not masked yet.
type Content struct {
	Text   string
	Images []model.Image
}

func (c *Content) add(server launch, part sdk.Content) {
	switch part := part.(type) {
	case *sdk.TextContent:
		c.addText(part.Text)
	case *sdk.ImageContent:
		c.addBytes("image", server.brief(part.MIMEType), part.Data)
	case *sdk.AudioContent:
		c.addBytes("audio", server.brief(part.MIMEType), part.Data)
	case *sdk.ResourceLink:
		about := strings.TrimSuffix(cmp.Or(part.Title, part.Name)+": "+part.Description, ": ")
		c.addText(fmt.Sprintf("A link to the resource %s (%s)", part.URI, server.brief(about)))
	case *sdk.EmbeddedResource:
		c.addResource(server, part.Resource)
	default:
		c.addText(marker.NotText)
	}
}

func (c *Content) addResource(server launch, resource *sdk.ResourceContents) {
	switch {
	case resource == nil:
	case len(resource.Blob) > 0:
		c.addBytes(server.brief(resource.URI), server.brief(resource.MIMEType), resource.Blob)
	default:
		c.addText(resource.Text)
	}
}

// addBytes goes by the bytes themselves, since a type that a server states may be wrong. What is neither
// an image nor text is described, so that the model knows that it was there.
func (c *Content) addBytes(name, statedType string, data []byte) {
	image, err := session.Image{Name: name, Data: data}.Load("", "")
	switch {
	case err == nil && len(c.Images) < maxImages:
		c.Images = append(c.Images, image)
		c.addText(fmt.Sprintf("(%s is attached as a picture.)", name))
	case err == nil:
		c.addText(marker.NotShown(fmt.Sprintf("%s, since only %d pictures are sent", name, maxImages)))
	case len(data) > 0 && utf8.Valid(data) && !bytes.ContainsRune(data, 0):
		c.addText(string(data))
	default:
		c.addText(marker.NotShown(fmt.Sprintf("%s, %d bytes of %s", name, len(data), cmp.Or(statedType, image.Type))))
	}
}

func (c *Content) addText(text string) {
	if c.Text != "" && text != "" {
		c.Text += "\n"
	}
	c.Text += text
}
