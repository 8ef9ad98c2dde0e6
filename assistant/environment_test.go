package assistant_test

import (
	"net/http"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAModelWithToolsIsToldItsEnvironment(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.ask("Hello.")
	system := s.system()
	Contains(t, system, "System: ", "Shell: ", "Date: 2", "`go test ./...`", "verify it")

	s.step("it holds for the conversation", func(t *testing.T) {
		s.Write("Cargo.toml", "")
		s.ask("Again.")
		Equal(t, s.system(), system)
		s.conversation = ""
		s.ask("Hello.")
		Contains(t, s.system(), "cargo test")
	})
	s.step("read-only", func(t *testing.T) {
		s.ask("/mode read-only")
		s.ask("Hello.")
		Lacks(t, s.system(), "sandbox", "verify it")
	})
	s.step("no tools", func(t *testing.T) {
		s.model.Then(modeltest.Fail(http.StatusBadRequest, `{"error":{"message":"this model does not support tools"}}`))
		s.ask("Hello.")
		Lacks(t, s.system(), "# Environment")
	})
}
