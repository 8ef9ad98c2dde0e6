package config

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/assistant/llm/provider/preset"
)

// Credential is a key that may go to one server only. One with no key only moves its provider's address.
type Credential struct {
	Provider, Variable, BaseURL, Key string
}

// credentialsIn reads the providers' own variables as their SDKs do.
func credentialsIn(getenv func(string) string) (found []Credential) {
	read := func(variable string) string {
		if variable == "" {
			return ""
		}
		return strings.TrimSpace(getenv(variable))
	}
	for _, provider := range preset.All {
		key, address := read(provider.KeyVariable), provider.Address(strings.TrimRight(read(provider.URLVariable), "/"))
		if key != "" || address != "" {
			found = append(found, Credential{provider.Name, provider.KeyVariable, address, key})
		}
	}
	return found
}

// addressed gives each key that came with no address the one that came with no key, or else its
// provider's own. Otherwise what was meant for a gateway would go to the provider. Keys come first.
func addressed(all []Credential) []Credential {
	var keys, addresses []Credential
	for _, each := range all {
		if each.Key == "" {
			addresses = append(addresses, each)
		} else {
			keys = append(keys, each)
		}
	}
	for i, key := range keys {
		moved := ""
		if j := slices.IndexFunc(addresses, func(c Credential) bool { return c.Provider == key.Provider }); j >= 0 {
			moved = addresses[j].BaseURL
		}
		keys[i].BaseURL = cmp.Or(key.BaseURL, moved, preset.Named(key.Provider).BaseURL)
	}
	return append(keys, addresses...)
}
