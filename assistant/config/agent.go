package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
)

// Mode says which effects need the user's approval.
type Mode string

// The modes.
const (
	ReadOnly    Mode = "read-only"    // there are none
	Approve     Mode = "approve"      // each one
	AcceptEdits Mode = "accept-edits" // all but edits
	Auto        Mode = "auto"         // only what leaves the sandbox, or cannot be undone
)

// ParseMode reads a mode's name.
func ParseMode(value any) (Mode, error) { return oneOf(Modes...)(value) }

// Modes lists the modes, from the most careful on.
var Modes = []Mode{ReadOnly, Approve, AcceptEdits, Auto}

// Server is an MCP server: a program to start, or an address.
type Server struct {
	Command []string
	URL     string
	Env     map[string]string // for a program
	Headers map[string]string // for an address
	OAuth   OAuth             // for an address
	Tools   []string          // patterns of the tools to offer; nil means all
	Roots   []string          // the folders that the server is told about; nil means the workspace

	expanded    bool     // its variables have been replaced already
	substituted []string // the values that replaced them
}

// OAuth describes a client that the user has registered by hand. Most servers need none of it.
type OAuth struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	Scopes       []string
	Port         uint16 // of the redirect address; 0 means any free port
}

// Literal returns the server with values that name no variables.
func (s Server) Literal() Server {
	s.expanded = true
	return s
}

// Validate reports whether the server is either a program or an address.
func (s Server) Validate() error {
	if (len(s.Command) == 0) == (s.URL == "") {
		return errors.New("it needs either a command or a url")
	}
	return nil
}

// Value returns the real value for one in Env, Headers or OAuth, which may name variables.
func (s Server) Value(written string) string {
	if s.expanded {
		return written
	}
	return os.ExpandEnv(written)
}

// Given lists the values that the server gets, which may be secrets.
func (s Server) Given() []string {
	values := append(slices.Clone(s.substituted), s.Value(s.OAuth.ClientSecret))
	for _, table := range []map[string]string{s.Env, s.Headers} {
		for _, written := range table {
			values = append(values, s.Value(written))
		}
	}
	return values
}

func servers(value any) (all map[string]Server, err error) {
	if shared, ok := value.(sharedServers); ok {
		return shared.expand(), nil
	}
	encoded, _ := json.Marshal(value) // it came from TOML or JSON
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&all); err != nil {
		return nil, errors.New(`must be tables such as [mcp.NAME], each with command = ["program", "argument"] and env, or with url, headers and oauth; tools and roots are lists of texts`)
	}
	for name, server := range all {
		if server.Validate() != nil {
			return nil, fmt.Errorf("must give the server %q either a command or a url", name)
		}
	}
	return all, nil
}

func (s *Settings) addServers(more map[string]Server) {
	if s.MCP == nil {
		s.MCP = map[string]Server{}
	}
	maps.Copy(s.MCP, more)
}
