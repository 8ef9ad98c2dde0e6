package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/workspace"
)

// mcpFile is where a repository lists its MCP servers for any assistant.
const mcpFile = ".mcp.json"

// sharedServers is what that file says. Its variables are not replaced yet, so trust does not depend on their values.
type sharedServers map[string]sharedServer

type sharedServer struct {
	Type, Command, URL string
	Args, Tools        []string
	Env, Headers       map[string]string
	Disabled           bool
}

// mcpFileLayer reads a root's .mcp.json. What is broken is only a notice, since the file cannot name anything to withhold.
func mcpFileLayer(root string) (parsed layer, notices []string) {
	path := workspace.ListingOf(root).Find(mcpFile)
	if path == "" {
		return layer{}, nil
	}
	entries, err := readMCPFile(root, path)
	if err != nil {
		return layer{}, []string{fmt.Sprintf("%s is passed over: %v.", filepath.Base(path), err)}
	}
	found := sharedServers{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server, err := parseSharedServer(entries[name])
		if err != nil {
			notices = append(notices, fmt.Sprintf("The server %.40q in %s is passed over: %v.", name, filepath.Base(path), err))
		} else if !server.Disabled {
			found[name] = server
		}
	}
	if len(found) == 0 {
		return layer{}, notices
	}
	return layer{origin: filepath.Join(root, mcpFile), values: map[string]any{"mcp": found}}, notices
}

func readMCPFile(root, path string) (map[string]json.RawMessage, error) {
	if _, inside := workspace.Relative(workspace.RealPath(root), workspace.RealPath(path)); !inside {
		return nil, workspace.ErrOutside
	}
	text, err := workspace.ReadText(path)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	err = json.Unmarshal([]byte(text), &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON", 1+strings.Count(text[:max(0, min(int(syntax.Offset), len(text))-1)], "\n"))
	}
	if err != nil || file.MCPServers == nil && file.Servers == nil {
		return nil, errors.New(`it must hold {"mcpServers": {"NAME": {...}}}`)
	}
	if file.MCPServers == nil {
		return file.Servers, nil
	}
	return file.MCPServers, nil
}

func parseSharedServer(entry json.RawMessage) (server sharedServer, err error) {
	switch err := json.Unmarshal(entry, &server); {
	case err != nil:
		return server, errors.New("command, url and each of args, tools, env and headers must be a text")
	case server.Disabled:
	case strings.EqualFold(server.Type, "sse"):
		return server, errors.New("aiserve speaks stdio and streamable HTTP, and not the older SSE")
	case (server.Command == "") == (server.URL == ""):
		return server, errors.New("it needs either a command or a url")
	}
	return server, nil
}

// describe shows the user what they are trusting.
func (s sharedServers) describe() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		server := s[name]
		words := append([]string{name + ":", cmp.Or(server.Command, server.URL)}, server.Args...)
		for _, table := range []map[string]string{server.Env, server.Headers} {
			for _, key := range slices.Sorted(maps.Keys(table)) {
				words = append(words, fmt.Sprintf("(%s=%q)", key, table[key]))
			}
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, "; ")
}

func (s sharedServers) expand() map[string]Server {
	all := map[string]Server{}
	for name, shared := range s {
		server := Server{expanded: true, Tools: shared.Tools}
		server.URL, server.Env, server.Headers = server.substitute(shared.URL), server.substituteEach(shared.Env), server.substituteEach(shared.Headers)
		if shared.Command != "" {
			for _, word := range append([]string{shared.Command}, shared.Args...) {
				server.Command = append(server.Command, server.substitute(word))
			}
		}
		all[name] = server
	}
	return all
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`) })

// substitute replaces ${NAME} and ${NAME:-default}. It leaves a name that has no value, so that an error shows the name.
func (s *Server) substitute(text string) string {
	return variablePattern().ReplaceAllStringFunc(text, func(written string) string {
		match := variablePattern().FindStringSubmatch(written)
		if value := os.Getenv(match[1]); value != "" {
			s.substituted = append(s.substituted, value)
			return value
		}
		if strings.Contains(written, ":-") {
			return match[2]
		}
		return written
	})
}

// substituteEach goes in the keys' order, since a server is restarted if its settings differ at all.
func (s *Server) substituteEach(table map[string]string) map[string]string {
	replaced := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		replaced[key] = s.substitute(table[key])
	}
	return replaced
}
