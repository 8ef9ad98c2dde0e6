package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// bulkSecrets is how many secrets make a text a log or a dump. A tool's longest result holds fewer.
	bulkSecrets = 10_000
	// generationBytes is the size at which a generation of bulk values is full.
	generationBytes = 32 << 20
	// entryBytes is about what a value costs in a store beyond its own bytes.
	entryBytes = 160
)

// vault holds the value of every placeholder. It is safe for concurrent use.
//
// A value is kept for the life of the process, unless it has only ever been seen in bulk. Bulk
// values fill two generations, and the older generation is dropped when the newer one is full.
// That loses nothing that an edit needs: a file is masked again before it is edited, and the part
// of a log that reaches a model is small enough for its placeholders to be retained.
type vault struct {
	mu                 sync.RWMutex
	mac                hash.Hash
	kept, newer, older *store
	generationBytes    int
	evictions          atomic.Uint64
}

// store is a set of values.
type store struct {
	values map[secretID]string
	index  matcher // of the values that are masked wherever they appear
	bytes  int
}

func newStore() *store { return &store{values: map[secretID]string{}} }

func newVault(salt []byte) *vault {
	return &vault{mac: hmac.New(sha256.New, salt), kept: newStore(), newer: newStore(), older: newStore(), generationBytes: generationBytes}
}

func (v *vault) stores() [3]*store { return [...]*store{v.kept, v.newer, v.older} }

// add stores the secrets of one text, and returns their ids.
func (v *vault) add(text string, secrets []secret, bulk bool) []secretID {
	if len(secrets) == 0 {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	into := v.kept
	if bulk {
		// A text's values all go into one generation, so the latest text can always be restored whole.
		if v.newer.bytes > v.generationBytes {
			v.newer, v.older = newStore(), v.newer
			v.evictions.Add(1)
		}
		into = v.newer
	}
	ids := make([]secretID, len(secrets))
	for i, secret := range secrets {
		ids[i] = v.identify(secret.in(text))
		into.add(ids[i], secret.in(text), !secret.local)
	}
	return ids
}

// identify derives a value's id. Among 200,000 values two ids collide one time in fifty, so a taken id is derived again.
func (v *vault) identify(value string) secretID {
	v.mac.Reset()
	for input := []byte(value); ; input = []byte{0} {
		v.mac.Write(input)
		id := secretID(v.mac.Sum(nil))
		if holder := v.holder(id); holder == nil || holder.values[id] == value {
			return id
		}
	}
}

// holder returns the first store that has id, or nil.
func (v *vault) holder(id secretID) *store {
	for _, store := range v.stores() {
		if _, ok := store.values[id]; ok {
			return store
		}
	}
	return nil
}

func (s *store) add(id secretID, value string, searchable bool) {
	stored, known := s.values[id]
	if !known {
		stored = strings.Clone(value) // a substring would keep its whole text alive
		s.values[id] = stored
		s.bytes += len(stored) + entryBytes
	}
	if searchable && distinctive(stored) {
		s.index.add(stored)
	}
}

// retain keeps for good the values of the placeholders in text.
func (v *vault) retain(text string, placeholders []span) {
	if len(placeholders) == 0 {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, placeholder := range placeholders {
		id, whole := parsePlaceholder(placeholder.in(text))
		if holder := v.holder(id); whole && holder != nil && holder != v.kept {
			v.kept.add(id, holder.values[id], true)
		}
	}
}

func (v *vault) value(placeholder string) (value string, known bool) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	id, whole := parsePlaceholder(placeholder)
	if holder := v.holder(id); whole && holder != nil {
		return holder.values[id], true
	}
	return "", false
}

// search returns the places in text where a known value appears.
func (v *vault) search(text string) (found []secret) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, store := range v.stores() {
		found = store.index.appendMatches(found, text)
	}
	return found
}

// distinctive reports whether a value is unlike enough to ordinary text to be masked wherever it appears.
func distinctive(value string) bool {
	const shortestWord = 10
	switch {
	case len(value) >= shortestInWord:
		return true
	case len(value) < shortestMatch || consistsOf(value, digits):
		return false
	}
	return !oneOf(strings.ToLower(value), commonDefaults) && (len(value) >= shortestWord || wordShare(value) < 1 || strings.ContainsAny(value, "!@#$%^&*"))
}

// commonDefaults are passwords of development setups that are also everyday words of a project.
const commonDefaults = `development production developer localhost postgres postgresql rabbitmq keycloak wordpress mariadb mongodb grafana ` +
	`minioadmin elasticsearch opensearch clickhouse administrator superuser prometheus kubernetes integration application`
