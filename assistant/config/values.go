package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/support/spelling"
)

func field[S, T any](parse func(any) (T, error), store func(*S, T)) func(*S, any) error {
	return func(s *S, value any) error {
		parsed, err := parse(value)
		if err == nil {
			store(s, parsed)
		}
		return err
	}
}

func text(value any) (string, error) {
	s, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("must be text in quotes, not %v", value)
	}
	return strings.TrimSpace(s), nil
}

func key(value any) (string, error) {
	s, _ := value.(string)
	if s = strings.TrimSpace(s); strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) || s == "" {
		return "", errors.New("must be the key alone, with no spaces or line breaks")
	}
	return s, nil
}

func address(value any) (string, error) {
	s, err := text(value)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(s)
	switch {
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", errors.New("must be an address that starts with http:// or https://, such as http://localhost:11434/v1")
	case parsed.User != nil || parsed.RawQuery != "":
		return "", errors.New("must not hold a password or a query: put the key in AISERVE_API_KEY")
	}
	return strings.TrimSuffix(strings.TrimRight(s, "/"), "/chat/completions"), nil
}

// ignorePattern refuses "!", with which a workspace could undo the user's own patterns.
func ignorePattern(value any) (string, error) {
	s, err := text(value)
	if strings.HasPrefix(s, "!") || strings.Contains(s, "\n") {
		return "", fmt.Errorf("takes one pattern an item and only adds, so %q is not allowed", s)
	}
	return s, err
}

// fullPath reads a path that means the same in every folder.
func fullPath(value any) (string, error) {
	s, err := text(value)
	if err == nil && !filepath.IsAbs(s) && !strings.HasPrefix(s, "~/") {
		return "", fmt.Errorf("takes paths that are absolute or start with ~/, not %q", s)
	}
	return s, err
}

func number(value any) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func count(least int) func(any) (int, error) {
	return func(value any) (int, error) {
		if n := number(value); n >= float64(least) && n <= math.MaxInt32 && n == math.Trunc(n) {
			return int(n), nil
		}
		return 0, fmt.Errorf("must be a whole number from %d up, not %q", least, fmt.Sprint(value))
	}
}

func temperature(value any) (float64, error) {
	if n := number(value); n >= 0 && n <= 2 {
		return n, nil
	}
	return 0, fmt.Errorf("must be a number from 0 to 2, not %q", fmt.Sprint(value))
}

func dollars(value any) (float64, error) {
	if n := number(value); n >= 0 && !math.IsInf(n, 0) {
		return n, nil
	}
	return 0, fmt.Errorf("must be a number of US dollars, such as 2.50, not %q", fmt.Sprint(value))
}

// oneOf reads a name in any letter case.
func oneOf[T ~string](choices ...T) func(any) (T, error) {
	return func(value any) (T, error) {
		name := strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
		if slices.Contains(choices, T(name)) {
			return T(name), nil
		}
		var names []string
		for _, choice := range choices {
			names = append(names, string(choice))
		}
		return "", fmt.Errorf("cannot be %q%s", name, spelling.Hint(name, names))
	}
}

// list reads an array, or one text whose items are divided by separator.
func list(item func(any) (string, error), separator string) func(any) ([]string, error) {
	return func(value any) (parsed []string, err error) {
		items, isArray := value.([]any)
		if !isArray {
			for part := range strings.SplitSeq(fmt.Sprint(value), separator) {
				items = append(items, part)
			}
		}
		for _, each := range items {
			s, err := item(each)
			if err != nil {
				return nil, err
			}
			parsed = append(parsed, s)
		}
		return parsed, nil
	}
}

func flag(value any) (bool, error) {
	on, err := strconv.ParseBool(fmt.Sprint(value))
	if err != nil {
		return false, fmt.Errorf("must be true or false, not %q", fmt.Sprint(value))
	}
	return on, nil
}
