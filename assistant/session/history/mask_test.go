package history

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// verbatim names the fields that are stored as they are. They hold IDs, paths, digests, words of
// aiserve's own, or what a provider must get back unchanged.
var verbatim = strings.Fields(`ID Conversation Turn Root Roots Paths Path Slices Earlier Location Target Replaces Since Through Undoes Batch
	Finish Status Endpoint Opaque CacheKey CallID Read Whole Calls.Name Extra Type Data Steps.Name Cause Commit Change`)

// A new field fails this test until it is either masked or listed above.
func TestEveryTextOfEveryEntryIsMasked(t *testing.T) {
	for _, prototype := range prototypes {
		t.Run(prototype.Kind(), func(t *testing.T) {
			entry := clone(prototype)
			eachText(reflect.ValueOf(entry).Elem(), "", func(_ string, text reflect.Value) {
				text.Set(reflect.ValueOf("secret").Convert(text.Type()))
			})
			Mask(entry, func(string) string { return "masked" })
			eachText(reflect.ValueOf(entry).Elem(), "", func(path string, text reflect.Value) {
				if text.Convert(reflect.TypeFor[string]()).String() != "masked" {
					t.Errorf("%s is stored unmasked", path)
				}
			})
		})
	}
}

// eachText visits the strings and byte slices in value. It gives an empty slice one element first.
func eachText(value reflect.Value, path string, visit func(path string, text reflect.Value)) {
	if slices.ContainsFunc(verbatim, func(name string) bool { return strings.HasSuffix(path, "."+name) }) {
		return
	}
	switch {
	case value.Kind() == reflect.String || value.Type() == reflect.TypeFor[[]byte]():
		visit(path, value)
	case value.Kind() == reflect.Slice:
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		eachText(value.Index(0), path, visit)
	case value.Kind() == reflect.Pointer:
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		eachText(value.Elem(), path, visit)
	case value.Kind() == reflect.Map:
		panic(path + " has a type that this test cannot fill")
	case value.Kind() == reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				eachText(inner, path+"."+field.Name, visit)
			}
		}
	}
}
