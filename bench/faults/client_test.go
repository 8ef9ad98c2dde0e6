package faults

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// PYTEST_LSP_PYTHON names a Python 3.11 or later that has testdata/requirements.txt installed.
func TestAClientThatOthersWrote(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTEST_LSP_PYTHON"), "python3")
	if os.Getenv("PYTEST_LSP_PYTHON") == "" && exec.Command(python, "-c", "import pytest_lsp").Run() != nil {
		t.Skip("pytest-lsp is not installed")
	}
	s := newSite(t)
	s.env["AISERVE_COMPLETION_MODEL"], s.env[programVariable] = "scripted", os.Getenv(programVariable)
	s.model.Then(slices.Repeat([]modeltest.Script{modeltest.Code("python", "fresh(items)")}, 1000)...)
	pytest := exec.Command(python, "-B", "-m", "pytest", "-q", "--tb=short", "-o", "asyncio_default_fixture_loop_scope=function",
		"-p", "no:cacheprovider", "--basetemp", t.TempDir(), "testdata/test_client.py")
	pytest.Env = s.environment()
	output, err := pytest.CombinedOutput()
	t.Logf("%s", output)
	OK(t, err)
}
