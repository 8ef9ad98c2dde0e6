package sandbox

import (
	"testing"

	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestScrub(t *testing.T) {
	for name, test := range map[string]struct{ given, want []string }{
		"secrets and sessions": {
			[]string{"PATH=/bin", "OPENAI_API_KEY=x", "gh_token=x", "SSH_AUTH_SOCK=/s", "DATABASE_URL=postgres://u:hunter2x@h/db", "GIT_AUTHOR_NAME=a"},
			[]string{"PATH=/bin", "GIT_AUTHOR_NAME=a"},
		},
		"git's numbered settings": {
			[]string{"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=X: y", "GIT_CONFIG_KEY_1=safe.directory", "GIT_CONFIG_VALUE_1=*"},
			[]string{"GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*", "GIT_CONFIG_COUNT=1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Equal(t, Scrub(test.given, redact.New(nil).Mask), test.want)
		})
	}
}
