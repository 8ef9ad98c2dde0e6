package tool

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// parseArguments reads a call's arguments. Its errors speak in the schema's terms, so that the model can mend the call.
func parseArguments[A any](schema map[string]any, arguments string) (parsed A, err error) {
	var value any
	if err := json.Unmarshal([]byte(arguments), &value); err != nil {
		return parsed, fmt.Errorf("the arguments %.200s are not valid JSON: %w", arguments, err)
	}
	if value, err = conform(schema, value, "the arguments"); err != nil {
		return parsed, err
	}
	encoded, _ := json.Marshal(value) // It came from JSON.
	return parsed, json.Unmarshal(encoded, &parsed)
}

// conform checks a value against a schema. It mends the slips of small models that have only one
// meaning: a value that is written inside a string, and one item with no list around it.
func conform(schema map[string]any, value any, name string) (any, error) {
	wanted := schema["type"]
	if text, ok := value.(string); ok && wanted != "string" {
		_ = json.Unmarshal([]byte(text), &value) // Otherwise it stays a string, and is refused below.
	}
	switch typed := value.(type) {
	case nil:
		return nil, nil
	case map[string]any:
		if wanted == "array" {
			return conform(schema, []any{typed}, name)
		}
		if wanted == "object" {
			return conformObject(schema, typed, name)
		}
	case []any:
		if items, ok := schema["items"].(map[string]any); ok {
			return typed, conformEach(items, typed, name)
		}
	case string:
		if wanted == "array" {
			return conform(schema, []any{typed}, name)
		}
		if wanted == "string" {
			return typed, nil
		}
	case float64:
		if wanted == "integer" && typed == float64(int32(typed)) {
			return typed, nil
		}
	case bool:
		if wanted == "boolean" {
			return typed, nil
		}
	}
	return nil, fmt.Errorf("%s must be of type %s", name, wanted)
}

func conformEach(schema map[string]any, items []any, name string) (err error) {
	for i := range items {
		if items[i], err = conform(schema, items[i], fmt.Sprintf("item %d of %s", i+1, name)); err != nil {
			return err
		}
	}
	return nil
}

func conformObject(schema, object map[string]any, name string) (_ any, err error) {
	properties, _ := schema["properties"].(map[string]any)
	known := slices.Sorted(maps.Keys(properties))
	if len(known) == 1 && len(object) > 0 && !hasKey(object, known[0]) && properties[known[0]].(map[string]any)["type"] == "array" {
		object = map[string]any{known[0]: object} // The model has given one item of the only list.
	}
	given := slices.Sorted(maps.Keys(object))
	if unknown := slices.DeleteFunc(slices.Clone(given), func(key string) bool { return properties[key] != nil }); len(unknown) > 0 {
		return nil, fmt.Errorf("there is no parameter %.40q in %s: the parameters are %s", unknown[:min(len(unknown), len(known)+1)], name, strings.Join(known, ", "))
	}
	for _, key := range given {
		property, _ := properties[key].(map[string]any)
		if object[key], err = conform(property, object[key], fmt.Sprintf("%q", key)); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func hasKey(object map[string]any, key string) bool {
	_, found := object[key]
	return found
}
