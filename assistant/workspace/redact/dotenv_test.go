package redact

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestEnvValuesAreLearntHoweverTheyAreWritten(t *testing.T) {
	t.Parallel()
	const value = "Zk3v9QmT7xLw" + "2RbN8cYd5HsJ"
	for name, file := range map[string]string{
		"tab and comment":   "X=§\t# production\n",
		"comment at once":   "X=§#production\n",
		"export and spaces": "export  X = '§' # a\n",
		"colon":             "X: §",
		"BOM and CRLF":      "\ufeffX=§\r\nY=1\r\n",
		"backticks":         "X=`§`",
		"several lines":     "X=\"first\n§\nlast\"\n",
		"escaped newline":   `X="first\n§"`,
		"after a bad line":  "what is this\nA=\"open\nX=§\nB=\"b\"\n",
		"overridden":        "X=§\nX=other\n",
		"commented out":     "# X=§\n",
		"in a list":         `X=["§","b"]`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			masker := New(nil)
			masker.LearnEnv(strings.ReplaceAll(file, "§", value))
			Equal(t, masker.Mask("rejected "+value+"\n"), "rejected "+masker.Remember(value)+"\n")
		})
	}
}

func TestEnvPasswordsAreLearntAndOtherSettingsAreNot(t *testing.T) {
	t.Parallel()
	masker := New(nil)
	masker.LearnEnv("DB_PASS=\"my dog is \\\"Rex\\\"\"\nAPI_KEY=orangetiger\nNODE_ENV=production\nAUTH_PROVIDER=activedirectory\nURL=http://localhost:3000/api\n")
	Lacks(t, masker.Mask(`tried my dog is "Rex" and orangetiger`), "Rex", "orangetiger")
	const harmless = "production activedirectory http://localhost:3000/api"
	Equal(t, masker.Mask(harmless), harmless)
}
