package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"

	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/workspace"
)

func (s Sources) tomlLayer(path string) (layer, error) {
	parsed := layer{origin: path}
	text, err := s.readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parsed, nil
	} else if err != nil {
		return parsed, fmt.Errorf("cannot read %s: %w", path, err)
	}
	err = toml.Unmarshal([]byte(text), &parsed.values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return layer{}, fmt.Errorf("line %d of %s is not valid TOML (%w): write it as key = \"value\"", line, path, err)
	} else if err != nil {
		return layer{}, fmt.Errorf("%s is not valid TOML: %w", path, err)
	}
	return parsed, nil
}

// variablesLayer reads aiserve's variables and the providers' own.
func variablesLayer(origin string, getenv func(string) string) layer {
	parsed := layer{origin: origin, values: map[string]any{}, variables: true, getenv: getenv}
	for _, each := range settings {
		if value := strings.TrimSpace(getenv(each.variable())); value != "" {
			parsed.values[each.key] = value
		}
	}
	parsed.credentials = credentialsIn(getenv)
	return parsed
}

// localServers lists the usual addresses, with Ollama's moved to where OLLAMA_HOST says.
func localServers(ollamaHost string) (addresses []string) {
	for _, each := range preset.All {
		if each.Engine {
			addresses = append(addresses, each.BaseURL)
		}
		if each.LaterURL != "" {
			addresses = append(addresses, each.LaterURL)
		}
	}
	if ollamaHost = strings.TrimRight(strings.TrimSpace(ollamaHost), "/"); ollamaHost != "" {
		if !strings.Contains(ollamaHost, "://") {
			host, port, err := net.SplitHostPort(ollamaHost)
			if err != nil {
				host, port = strings.Trim(ollamaHost, "[]"), "11434"
			}
			ollamaHost = "http://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
		}
		addresses[slices.Index(addresses, preset.Named(preset.OllamaApp).BaseURL)] = ollamaHost + "/v1"
	}
	return addresses
}

// shortNames may stand in aiserve's own .env files.
var shortNames = map[string]string{
	"AISERVE_BASE_URL": "BASE_URL", "AISERVE_MODEL": "MODEL_NAME", "AISERVE_TEMPERATURE": "TEMPERATURE",
	"AISERVE_MAX_TOKENS": "MAX_TOKENS",
}

func (s Sources) ownEnvLayer(path string, required bool) (layer, error) {
	text, err := s.readText(path)
	if err != nil && (required || !errors.Is(err, fs.ErrNotExist)) {
		return layer{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	variables, err := parseEnv(path, text)
	if variables["OPENAI_API_KEY"] != "" {
		variables["OPENAI_BASE_URL"] = cmp.Or(variables["OPENAI_BASE_URL"], variables["BASE_URL"])
	}
	return variablesLayer(path, func(name string) string { return cmp.Or(variables[name], variables[shortNames[name]]) }), err
}

func parseEnv(path, text string) (map[string]string, error) {
	parsed, err := godotenv.Unmarshal(text + "\n")
	if err != nil { // its message quotes the file, keys included
		return nil, fmt.Errorf("%s is not a valid .env file: write each line as NAME=value, and close every quote", path)
	}
	variables := map[string]string{}
	for name, value := range parsed {
		variables[strings.ToUpper(name)] = value
	}
	delete(variables, "")
	return variables, nil
}

// workspaceFiles is what a workspace says about aiserve.
type workspaceFiles struct {
	layers  []layer
	notices []string // about what was passed over
	err     error
}

func readWorkspace(root string) (files workspaceFiles) {
	if root == "" {
		return files
	}
	file, fileErr := Sources{}.tomlLayer(filepath.Join(root, ".aiserve", "config.toml"))

	// The rest of this file belongs to the application, and may be in any dialect.
	path := filepath.Join(root, ".env")
	text, _ := workspace.ReadText(path)
	var ours strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(line)), "EXPORT "), "AISERVE_") {
			ours.WriteString(line)
		}
	}
	variables, envErr := parseEnv(path, ours.String())

	shared, notices := mcpFileLayer(root)
	files.notices = notices
	for _, each := range []layer{shared, file, variablesLayer(path, func(name string) string { return variables[name] })} {
		if len(each.values) > 0 {
			files.layers = append(files.layers, each)
		}
	}
	files.err = cmp.Or(fileErr, envErr)
	return files
}
