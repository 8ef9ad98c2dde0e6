package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/support/textutil"
)

// readResource is the name of the tool that aiserve adds to a server that has resources.
const readResource = "read_resource"

// Resource is a document that a server lists, or a template for the addresses of many.
type Resource struct {
	Server, URI, Name, Description string
	IsTemplate                     bool
}

// Mention returns what the user writes to send the resource.
func (r Resource) Mention() string {
	if strings.Contains(r.Server+r.URI, " ") {
		return `@"` + r.Server + ":" + r.URI + `"`
	}
	return "@" + r.Server + ":" + r.URI
}

func (l *link) listResources(ctx context.Context) ([]Resource, error) {
	if l.capabilities().Resources == nil {
		return nil, nil
	}
	describe := func(uri, name, description string) Resource {
		const longestURI = 2000
		return Resource{Server: l.name, URI: textutil.Brief(l.clean(uri), longestURI), Name: l.brief(name), Description: l.brief(description)}
	}
	resources, err := collect(l.session.Resources(ctx, nil), func(each *sdk.Resource) Resource { return describe(each.URI, each.Name, each.Description) })
	templates, templatesErr := collect(l.session.ResourceTemplates(ctx, nil), func(each *sdk.ResourceTemplate) Resource {
		template := describe(each.URITemplate, each.Name, each.Description)
		template.IsTemplate = true
		return template
	})
	if err != nil && templatesErr != nil { // Many servers have only one of the two lists.
		return nil, err
	}
	return append(resources, templates...), nil
}

// Read returns a resource that the user has named by its URI, or by its name in the server's list.
func (s *Servers) Read(ctx context.Context, server, resource string) (Content, error) {
	if pattern := s.deniedBy(server, readResource); pattern != "" {
		return Content{}, fmt.Errorf("the pattern %q in the deny setting forbids it", pattern)
	}
	c, l, err := s.await(ctx, server)
	if err != nil {
		return Content{}, err
	}
	if l.capabilities().Resources == nil {
		return Content{}, fmt.Errorf("the MCP server %q has no resources", server)
	}
	if !strings.Contains(resource, ":") {
		listed, _ := l.resources.get(ctx) // Without a list, the server says what it makes of the name.
		for _, each := range listed {
			if each.Name == resource && !each.IsTemplate {
				return c.read(ctx, each.URI)
			}
		}
	}
	return c.read(ctx, resource)
}

func (c *connection) read(ctx context.Context, uri string) (content Content, err error) {
	result, err := send(ctx, c, func(ctx context.Context, session *sdk.ClientSession) (*sdk.ReadResourceResult, error) {
		return session.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri})
	})
	if err != nil {
		return content, err
	}
	for _, each := range result.Contents {
		content.addResource(c.launch, each)
	}
	return content, nil
}

// resourceTool lets the model follow a link to a resource. It passes the gate like the server's own tools.
func resourceTool() remoteTool {
	return remoteTool{
		name: readResource, description: "Read one of this server's resources. With no uri, list them.",
		parameters: object{"type": "object", "properties": object{"uri": object{"type": "string"}}},
		call: func(ctx context.Context, c *connection, arguments map[string]json.RawMessage) (Content, error) {
			var uri string
			if given := arguments["uri"]; given != nil && json.Unmarshal(given, &uri) != nil {
				return Content{}, fmt.Errorf("%q must be of type string", "uri")
			}
			if uri == "" {
				return c.describeResources(ctx)
			}
			return c.read(ctx, uri)
		},
	}
}

func (c *connection) describeResources(ctx context.Context) (Content, error) {
	l, err := c.await(ctx)
	if err != nil {
		return Content{}, err
	}
	listed, err := l.resources.get(ctx)
	var lines strings.Builder
	for _, each := range listed {
		fmt.Fprintf(&lines, "%s %s\n", each.URI, cmp.Or(each.Description, each.Name))
	}
	return Content{Text: cmp.Or(lines.String(), "It lists no resources.")}, l.explain(ctx, err)
}
