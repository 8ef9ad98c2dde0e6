package gate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace/redact"
)

// confirmNewSecrets asks, in every mode, before a change writes a secret into a file that does not
// hold it. The diff shows only the placeholder, so approving the diff is not enough.
func (a *approver) confirmNewSecrets(ctx context.Context, change edit.Change) error {
	placeholders := slices.DeleteFunc(strings.Fields(change.NewSecrets), func(placeholder string) bool {
		value, _ := a.session.Masker().Restore(placeholder)
		return !strings.Contains(change.After, value) // The user has left that hunk out.
	})
	if len(placeholders) == 0 {
		return nil
	}
	secrets, name := strings.Join(placeholders, ", "), textutil.Verbatim(change.Path)
	if a.confirm(ctx, fmt.Sprintf("Write the REAL VALUE of the secret %s into %s, which does not hold it now?", secrets, name), "Write the secret", "Discard") {
		return nil
	}
	return fmt.Errorf("%w for writing the secret %s into %s, which needs a made-up value or a variable instead", ErrRefused, secrets, name)
}

// plainWord matches the values that mean the same to a shell inside any quotes and outside them.
var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@+=:,./-]+$`) })

// restoreSecrets puts the real values into a command, and lists the placeholders that it has
// replaced. A command that ran with a placeholder would write it over the secret, or fail oddly.
func restoreSecrets(masker *redact.Masker, line string) (restored string, placeholders []string, err error) {
	placeholders = redact.Placeholders(line)
	for _, placeholder := range placeholders {
		value, unknown := masker.Restore(placeholder)
		if len(unknown) > 0 {
			return "", nil, fmt.Errorf("%s stands for a secret whose value is not known, so the command cannot use it", placeholder)
		}
		if !plainWord().MatchString(value) {
			return "", nil, fmt.Errorf("%s stands for a secret that a shell would misread: to keep it in a file, change that file with an edit", placeholder)
		}
	}
	restored, _ = masker.Restore(line)
	return restored, placeholders, nil
}
