package redact

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
)

// LearnSettings remembers the secrets in a settings file, also as a program would print them
// after it has parsed the file.
func (m *Masker) LearnSettings(text string) { m.learnSettings(text, func(string) bool { return true }) }

// LearnSamples is LearnSettings for translations and fixtures. It passes over a value with no
// digit, since a label such as "Palavra-passe" must not be masked everywhere.
func (m *Masker) LearnSamples(text string) { m.learnSettings(text, hasDigit) }

var settingsEscapes = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\/`, `/`, `\:`, `:`, `\=`, `=`, `\u0026`, `&`, `''`, `'`,
	"&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'")

func (m *Masker) learnSettings(text string, counts func(value string) bool) {
	if !mayAnnounceSecret(text) {
		return
	}
	found := slices.DeleteFunc(outside(find(text), findPlaceholders(text)), func(s secret) bool { return s.local || !counts(s.in(text)) })
	m.vault.add(text, found, len(found) > bulkSecrets)
	for _, each := range found {
		value := each.in(text)
		unescaped, _ := url.PathUnescape(value) // It is "" if the value is no part of an address.
		for _, parsed := range [...]string{settingsEscapes.Replace(value), unescaped} {
			if parsed != value && parsed != "" {
				m.Remember(parsed)
			}
		}
	}
}

// mayAnnounceSecret is a quick test for a name or an address that could mark a value as secret.
// A secret with a shape of its own needs no learning, because it is recognised anywhere.
func mayAnnounceSecret(text string) bool {
	if strings.Contains(text, "@") && strings.Contains(text, "://") {
		return true
	}
	const lowerCase = 0x20
	lower := []byte(text)
	for i := range lower {
		lower[i] |= lowerCase
	}
	for stem := range strings.FieldsSeq("pass pw psk secret key token auth cred cookie session") {
		if bytes.Contains(lower, []byte(stem)) {
			return true
		}
	}
	return false
}
