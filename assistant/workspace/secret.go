package workspace

import (
	"path"
	"slices"
	"strings"
)

// secretPath reports whether a file, or any folder above it, is secret by kind.
func secretPath(name string) bool {
	for isFolder := false; name != "." && name != "/" && name != ""; name, isFolder = path.Dir(name), true {
		if secretByKind(name, isFolder) {
			return true
		}
	}
	return false
}

// secretByKind reports whether a name is that of a key, a credential store or an environment file.
func secretByKind(name string, isFolder bool) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	if isFolder {
		switch base {
		case ".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", ".terraform":
			return true
		}
		return hasTail(name, ".config/gcloud", ".config/gh", ".config/aiserve", ".local/state/aiserve", ".local/share/keyrings")
	}
	base = originalName(base)
	extension := path.Ext(base)
	if isPublicCopy(extension) {
		return false
	}
	switch extension {
	case ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab", ".ovpn",
		".tfstate", ".tfvars", ".kubeconfig", ".secret", ".secrets", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
		".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token", ".bash_history", ".zsh_history":
		return true
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".xml", ".csv", ".txt", ".properties", ".conf", ".cfg":
		switch stem := strings.TrimPrefix(strings.TrimSuffix(base, extension), "."); stem {
		case "credentials", "secrets", "secret", "kubeconfig", "_netrc", "service-account", "service_account", "serviceaccountkey":
			return true
		default:
			if strings.HasPrefix(stem, "client_secret") || strings.HasPrefix(stem, "secrets.") || strings.HasSuffix(stem, "_credentials") {
				return true
			}
		}
	}
	if hasEnvName(base) || strings.HasPrefix(base, ".my.cnf") || strings.HasPrefix(base, "terraform.tfstate") {
		return true
	}
	for _, key := range [...]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"} {
		if strings.HasPrefix(base, key) && extension == "" {
			return true
		}
	}
	return hasTail(name, ".docker/config.json", ".m2/settings.xml", ".composer/auth.json")
}

// IsEnvFile reports whether a name is that of a file of environment variables, other than an example.
func IsEnvFile(name string) bool {
	base := originalName(strings.ToLower(path.Base(name)))
	return hasEnvName(base) && !isPublicCopy(path.Ext(base))
}

func hasEnvName(base string) bool {
	if extension := path.Ext(base); extension == ".env" || extension == ".envrc" || extension == ".flaskenv" {
		return true
	}
	for _, prefix := range [...]string{".env.", ".env-", ".env_", ".env ", ".envrc.", ".dev.vars"} {
		if strings.HasPrefix(base, prefix) {
			return true
		}
	}
	return false
}

// originalName strips what editors add to the name of a copy.
func originalName(base string) string {
	return strings.Trim(strings.TrimSuffix(strings.TrimSuffix(base, ".bak"), ".swp"), "~#")
}

func isPublicCopy(extension string) bool {
	return slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension)
}

func hasTail(name string, tails ...string) bool {
	for _, tail := range tails {
		if rest, ok := strings.CutSuffix(name, tail); ok && (rest == "" || strings.HasSuffix(rest, "/")) {
			return true
		}
	}
	return false
}

// IsOwnSetting reports whether a path holds aiserve's own settings, which only the user may change.
func IsOwnSetting(name string) bool {
	name = strings.ToLower(name)
	return path.Base(name) == ".aiserveignore" || slices.Contains(strings.Split(name, "/"), ".aiserve")
}
