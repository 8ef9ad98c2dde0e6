package index

import (
	"strings"
	"sync"

	"aiserve/extractors"
)

// keyword is a word that says something about the name after it.
type keyword struct {
	hash     uint64
	declares bool // if false, a name after it is a call, although the keyword looks like a result type
}

// keywordTable is a hash table with linear probing. The scan consults it for every word, and a map is slower.
type keywordTable [512]keyword

var keywordTables sync.Map // *extractors.Language to *keywordTable

// keywordsOf returns a language's table, and builds it on first use.
func keywordsOf(language *extractors.Language) *keywordTable {
	if table, ok := keywordTables.Load(language); ok {
		return table.(*keywordTable)
	}
	table, keywords := new(keywordTable), extractors.KeywordsOf(language)
	table.add("the", false) // in comments, as in "calls the parser()"
	table.add(keywords.Using, false)
	table.add(keywords.Declaring, true)
	keywordTables.Store(language, table)
	return table
}

func (t *keywordTable) add(words string, declares bool) {
	for word := range strings.FieldsSeq(words) {
		*t.slot(hash(word)) = keyword{hash(word), declares}
	}
}

// slot returns the entry of the word with this hash, or the empty entry where it would go.
func (t *keywordTable) slot(h uint64) *keyword {
	for i := h >> 20; ; i++ {
		if entry := &t[i%uint64(len(t))]; entry.hash == h || entry.hash == 0 {
			return entry
		}
	}
}
