package preset

import (
	"testing"
	"time"
)

func FuzzARefreshedCatalogueHasTheModelsThatItLists(f *testing.F) {
	f.Add(`{"openai":{"models":{"new":{"id":"new","tool_call":true,"modalities":{"input":["text"],"output":["text"]},"release_date":"2030-01-01","cost":{"input":1,"output":2},"limit":{"context":9000,"output":90}}}}}`)
	f.Fuzz(func(t *testing.T, data string) {
		text, _, err := FromModelsDev([]byte(data), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))
		if err != nil {
			t.Skip()
		}
		catalogue := NewCatalogue(text)
		for _, name := range catalogue.Models(Named(OpenAI)) {
			if !catalogue.Has(Named(OpenAI), name) {
				t.Errorf("%q is listed, but not found", name)
			}
		}
	})
}
