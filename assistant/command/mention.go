package command

import (
	"fmt"
	"strings"
)

// Mention writes the @word that names exactly this file or folder of the workspace.
func Mention(name string) (string, error) {
	if strings.ContainsAny(name, "\"`\n") {
		return "", fmt.Errorf("%q cannot be sent, since its name holds a quote or a line break", name)
	} else if name == "." {
		return "@./", nil
	}
	return `@"./` + name + `"`, nil
}
