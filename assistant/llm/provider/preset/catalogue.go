package preset

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// builtIn starts with its date. Then it has a line for each model: PRESET/MODEL, a space, and its
// Facts. A look-up parses one line.
//
//go:embed catalogue.txt
var builtIn string

const datePrefix = "# As of "

// Catalogue describes the models of hosted providers. Its zero value is the one that is built in.
type Catalogue struct{ refreshed string }

// NewCatalogue puts a text from FromModelsDev over the built-in catalogue, unless that is newer.
func NewCatalogue(refreshed string) Catalogue {
	if dateOf(refreshed) < dateOf(builtIn) {
		return Catalogue{}
	}
	return Catalogue{refreshed}
}

// Date is the day on which it was made.
func (c Catalogue) Date() string { return dateOf(cmp.Or(c.refreshed, builtIn)) }

func dateOf(text string) string {
	rest, dated := strings.CutPrefix(text, datePrefix)
	if !dated {
		return ""
	}
	return rest[:min(len(rest), len(time.DateOnly))]
}

var snapshotDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`) })

// Undated is the name of the model that a dated snapshot belongs to. Any other name stays as it is.
func Undated(name string) string { return snapshotDate().ReplaceAllString(name, "") }

// Facts looks a model up. A dated snapshot with no line of its own has the facts of its model.
func (c Catalogue) Facts(provider Preset, name string) Facts {
	facts, found := lookUp(builtIn, provider, name)
	if newer, ok := lookUp(c.refreshed, provider, name); ok {
		newer.Retired = cmp.Or(facts.Retired, newer.Retired) // models.dev gives no dates.
		return newer
	}
	if !found && Undated(name) != name {
		return c.Facts(provider, Undated(name))
	}
	return facts
}

func lookUp(text string, provider Preset, name string) (facts Facts, found bool) {
	_, rest, found := strings.Cut(text, "\n"+provider.Name+"/"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	if !found || json.Unmarshal([]byte(line), &facts) != nil {
		return Facts{}, false
	}
	return facts, true
}

// Has reports whether the provider is known to have a model, or to have had it.
func (c Catalogue) Has(provider Preset, name string) bool {
	return c.Facts(provider, name).Window > 0 || slices.ContainsFunc(provider.Families, func(family string) bool { return strings.HasPrefix(name, family) })
}

// Models lists the provider's models that are not retired, the newest first.
func (c Catalogue) Models(provider Preset) []string {
	names := namesIn(c.refreshed, provider)
	if names == nil {
		names = namesIn(builtIn, provider)
	}
	return slices.DeleteFunc(names, func(name string) bool { return c.Facts(provider, name).IsRetired() })
}

func namesIn(text string, provider Preset) (names []string) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, provider.Name+"/"); ok {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names
}
