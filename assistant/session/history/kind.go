package history

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// The names of the kinds are part of the stored format.

func (*Start) Kind() string    { return "start" }
func (*Question) Kind() string { return "question" }
func (*Answer) Kind() string   { return "answer" }
func (*Amend) Kind() string    { return "amend" }
func (*Result) Kind() string   { return "result" }
func (*Feedback) Kind() string { return "feedback" }
func (*Note) Kind() string     { return "note" }
func (*Mentions) Kind() string { return "read" }
func (*Picture) Kind() string  { return "picture" }
func (*Summary) Kind() string  { return "summary" }
func (*Edit) Kind() string     { return "edit" }
func (*Proposal) Kind() string { return "proposal" }
func (*Diff) Kind() string     { return "diff" }
func (*Undo) Kind() string     { return "undo" }
func (*Mode) Kind() string     { return "mode" }
func (*Model) Kind() string    { return "model" }
func (*Clear) Kind() string    { return "clear" }

// prototypes has one entry of each kind.
var prototypes = []Entry{
	new(Start), new(Question), new(Answer), new(Amend), new(Result), new(Feedback), new(Note), new(Mentions), new(Picture),
	new(Summary), new(Edit), new(Proposal), new(Diff), new(Undo), new(Mode), new(Model), new(Clear),
	new(Local), new(Failure), new(Changed), new(Lasting), new(Notice),
}

// Kinds names every kind of entry. A new one needs a new version of the format.
func Kinds() (kinds []string) {
	for _, prototype := range prototypes {
		kinds = append(kinds, prototype.Kind())
	}
	return kinds
}

// decode builds an entry from its columns.
func decode(kind string, header Header, details []byte) (Entry, error) {
	for _, prototype := range prototypes {
		if prototype.Kind() == kind {
			entry := reflect.New(reflect.TypeOf(prototype).Elem()).Interface().(Entry)
			*entry.Head() = header
			return entry, json.Unmarshal(details, entry)
		}
	}
	return nil, fmt.Errorf("an entry has the unknown kind %.40q", kind)
}

// clone copies an entry, without the fields that are not read back.
func clone(entry Entry) Entry {
	// Entries are plain data, so neither step can fail.
	details, _ := json.Marshal(entry)
	copied, _ := decode(entry.Kind(), *entry.Head(), details)
	return copied
}

// Is reports whether entry has the type T.
func Is[T Entry](entry Entry) bool {
	_, ok := entry.(T)
	return ok
}

// titleOf returns the title that an entry gives to a conversation that has none.
func titleOf(entry Entry) string {
	switch entry := entry.(type) {
	case *Start:
		return entry.Title
	case *Question:
		return entry.Title
	}
	return ""
}

// searchable reports whether an entry's words belong in the search index.
func searchable(entry Entry) bool {
	if answer, ok := entry.(*Answer); ok {
		return answer.Text != "" && answer.Finish != ""
	}
	return entry.Head().Text != "" && (Is[*Question](entry) || Is[*Amend](entry))
}

// outlastsRewind reports whether an entry stays when its turn is replaced or forgotten.
func outlastsRewind(entry Entry) bool {
	switch entry.(type) {
	case *Edit, *Undo, *Mode, *Model:
		return true
	}
	return false
}
