package assistant_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "aiserve/assistant/workspace/workspacetest"
)

// withRealServer starts a user whose server is a program that .ci/run installs.
func withRealServer(t *testing.T, program string, arguments ...string) *user {
	if testing.Short() {
		t.Skip("it starts a real server")
	}
	t.Parallel()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	} else if err != nil {
		t.Skipf("%s is not installed", program)
	}
	words := fmt.Sprintf("%q", path)
	for _, each := range arguments {
		words += fmt.Sprintf(", %q", each)
	}
	s := withServer(t, "command = ["+words+"]")
	s.model.SetWindow(128_000)
	return s
}

func TestTheRealFilesystemServer(t *testing.T) {
	s := withRealServer(t, "mcp-server-filesystem")
	s.Write("notes.txt", "Buy milk.\n")
	s.Write("dot.png", tinyPNG)
	s.Write("~/private.txt", "Not for the server.\n")
	at := func(name string) string { return fmt.Sprintf(`{"path":%q}`, s.Path(name)) }
	Eventually(t, "the server to take the root", func() bool {
		return strings.Contains(s.use("demo__list_allowed_directories", "{}")[0], s.Root)
	})
	results := s.use("demo__read_text_file", at("notes.txt"), "demo__read_text_file", at("~/private.txt"))
	Contains(t, results[0], "Buy milk.")
	Contains(t, results[1], "Error:", "Access denied")

	s.use("demo__write_file", fmt.Sprintf(`{"path":%q,"content":"Buy tea."}`, s.Path("notes.txt")))
	Equal(t, s.Read("notes.txt"), "Buy tea.")
	s.ask("/undo")
	Equal(t, s.Read("notes.txt"), "Buy milk.\n")

	s.use("demo__read_media_file", at("dot.png"))
	Contains(t, s.model.Last().Body, "data:image/png;base64,"+base64Of(tinyPNG))
}

func TestTheRealEverythingServer(t *testing.T) {
	s := withRealServer(t, "mcp-server-everything", "stdio")
	s.step("tools and instructions", func(t *testing.T) {
		Contains(t, s.use("demo__get-sum", `{"a":2,"b":40}`), "42")
		Contains(t, s.model.Last().Messages[0].Content, "> # Everything Server")
		for _, schema := range gjson.Get(s.model.Last().Body, "tools.#.function.parameters").Array() {
			Equal(t, schema.Get("properties").IsObject(), true)
		}
	})
	s.step("a tool that it adds for a client with roots", func(t *testing.T) {
		Eventually(t, "the roots", func() bool { return strings.Contains(s.use("demo__get-roots-list", "{}")[0], s.URI("")) })
	})
	s.step("links and blobs", func(t *testing.T) {
		results := s.use("demo__get-resource-links", `{"count":2}`, "demo__read_resource", `{"uri":"demo://resource/dynamic/blob/1"}`)
		Contains(t, results[0], "A link to the resource demo://resource/dynamic/blob/1")
		Contains(t, results[1], "Resource 1: This is a base64 blob")
	})
	s.step("a mention", func(t *testing.T) {
		Contains(t, s.sent(nil, "Sum up @demo:architecture.md and @demo:demo://resource/dynamic/text/7."), "Architecture", "Resource 7: This is a plaintext")
	})
	s.step("prompts", func(t *testing.T) {
		Contains(t, s.sent(nil, "/demo:args-prompt Austin state=Texas"), "Austin, Texas")
		Contains(t, s.sent(nil, "/demo:resource-prompt Text 3"), "Resource 3: This is a plaintext")
	})
	s.step("an image", func(t *testing.T) {
		s.use("demo__get-tiny-image", "{}")
		Contains(t, s.model.Last().Body, "data:image/png;base64,")
	})
}

func TestARealOldPythonServer(t *testing.T) {
	script, _ := filepath.Abs("testdata/mcp/old_server.py")
	s := withRealServer(t, "python-with-mcp-1.6", script)
	Equal(t, s.use("demo__add", `{"a":2,"b":40}`), []string{"42"})
	Equal(t, s.notices(), "")
	Contains(t, s.model.Last().Messages[0].Content, "> Add before you answer.")
	Contains(t, s.sent(nil, "/demo:greet Ann"), "Say hello to Ann.")
	Contains(t, s.sent(nil, "Do @demo:note://today"), "Water the plants.")
	Contains(t, s.ask("/mcp").Text, "Protocol 2024-11-05")
}
