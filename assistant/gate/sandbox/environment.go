package sandbox

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sensitiveWords mark the names of variables that hold secrets, or lead to the user's session.
var sensitiveWords = strings.Fields("KEY TOKEN SECRET PASS CREDENTIAL AUTH_ COOKIE SESSION AISERVE_ NVIM TMUX VSCODE_ DISPLAY")

// Scrub drops the variables that hold secrets, or lead to the user's session.
func Scrub(environment []string, mask func(string) string) []string {
	kept := slices.DeleteFunc(slices.Clone(environment), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isGitConfig := name == "GIT_CONFIG_COUNT" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || strings.HasPrefix(name, "GIT_CONFIG_VALUE_")
		return isGitConfig || isSensitive(name) || mask(variable) != variable
	})
	return append(kept, scrubGitConfig(environment, mask)...)
}

func isSensitive(name string) bool {
	name = strings.ToUpper(name) + "_"
	return slices.ContainsFunc(sensitiveWords, func(word string) bool { return strings.Contains(name, word) })
}

// scrubGitConfig returns git's numbered settings without those that hold secrets. It numbers
// them again, since git refuses to run if one is missing.
func scrubGitConfig(environment []string, mask func(string) string) (kept []string) {
	count, _ := strconv.Atoi(lookup(environment, "GIT_CONFIG_COUNT"))
	n := 0
	for i := range min(count, len(environment)) {
		key, value := lookup(environment, fmt.Sprint("GIT_CONFIG_KEY_", i)), lookup(environment, fmt.Sprint("GIT_CONFIG_VALUE_", i))
		setting := key + "=" + value
		if key == "" || isSensitive(key) || strings.HasSuffix(strings.ToLower(key), ".extraheader") || mask(setting) != setting {
			continue
		}
		kept = append(kept, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	if n == 0 {
		return nil
	}
	return append(kept, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

// lookup returns the value of a variable. The last entry for a name wins.
func lookup(environment []string, name string) string {
	for _, variable := range slices.Backward(environment) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
