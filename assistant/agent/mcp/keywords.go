package mcp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// typesOf returns the types that a schema names, or else those that its keywords imply. With none, it allows any value.
func typesOf(schema object) (types []string) {
	for _, name := range stringsIn([]any{schema["type"]}, schema["type"]) {
		if name = strings.ToLower(name); slices.Contains(jsonTypes, name) {
			types = append(types, name)
		}
	}
	switch {
	case len(types) > 0:
	case schema["properties"] != nil:
		types = []string{"object"}
	case schema["items"] != nil || schema["prefixItems"] != nil:
		types = []string{"array"}
	default:
		for _, value := range allowedValues(schema) {
			types = append(types, typeOfValue(value))
		}
	}
	if len(types) > 0 && schema["nullable"] == true {
		types = append(types, "null")
	}
	return distinct(types)
}

func typeOfValue(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	case object:
		return "object"
	case []any:
		return "array"
	}
	return "null"
}

func allowedValues(schema object) []any {
	if only, ok := schema["const"]; ok {
		return []any{only}
	}
	values, _ := schema["enum"].([]any)
	return values
}

func alternativesOf(schema object) []any {
	either, _ := schema["anyOf"].([]any)
	exactlyOne, _ := schema["oneOf"].([]any)
	return slices.Concat(either, exactlyOne)
}

// itemsOf returns one schema for all the items of an array, even if it is a tuple.
func itemsOf(schema object) any {
	if tuple, ok := schema["items"].([]any); ok {
		return object{"anyOf": tuple}
	}
	tuple, _ := schema["prefixItems"].([]any)
	if rest, ok := schema["items"].(object); ok && len(tuple) > 0 {
		tuple = append(slices.Clip(tuple), rest)
	}
	if len(tuple) > 0 {
		return object{"anyOf": tuple}
	}
	return schema["items"]
}

// anyOf joins portable schemas into one that allows what any of them does. It passes over nil.
func anyOf(schemas ...any) object {
	var alternatives []any
	seen := map[string]bool{}
	for _, each := range schemas {
		schema, ok := each.(object)
		if !ok {
			continue
		}
		nested, isChoice := schema["anyOf"].([]any)
		if !isChoice && schema["type"] == nil {
			return schema // It allows any value.
		} else if !isChoice || schema["description"] != nil {
			nested = []any{schema}
		}
		for _, alternative := range nested {
			if key := encode(alternative); !seen[key] {
				seen[key], alternatives = true, append(alternatives, alternative)
			}
		}
	}
	switch len(alternatives) {
	case 0:
		return object{}
	case 1:
		return alternatives[0].(object)
	}
	return object{"anyOf": alternatives}
}

// mergeKeyword adds a keyword to a schema that must also satisfy it. In a clash, the schema's own value stays.
func mergeKeyword(schema object, keyword string, value any) {
	switch own := schema[keyword]; {
	case value == nil && keyword != "const":
	case own == nil:
		schema[keyword] = value
	case keyword == "required":
		schema[keyword] = anySlice(stringsIn(own, value))
	case keyword == "properties":
		merged := object{}
		ownProperties, _ := own.(object)
		maps.Copy(merged, ownProperties)
		others, _ := value.(object)
		for name, other := range others {
			if both := []any{merged[name], other}; both[0] != nil {
				other = object{"allOf": both}
			}
			merged[name] = other
		}
		schema[keyword] = merged
	}
}

// setRequired keeps only the names that are properties, since Gemini refuses any other.
func setRequired(schema object, names []string) {
	properties := schema["properties"].(object)
	delete(schema, "required")
	if names = slices.DeleteFunc(distinct(names), func(name string) bool { return properties[name] == nil }); len(names) > 0 {
		schema["required"] = anySlice(names)
	}
}

// stringsIn returns the strings in those of the values that are lists.
func stringsIn(lists ...any) (found []string) {
	for _, each := range lists {
		list, _ := each.([]any)
		for _, item := range list {
			if text, ok := item.(string); ok {
				found = append(found, text)
			}
		}
	}
	return distinct(found)
}

func distinct(names []string) (kept []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}

func anySlice(names []string) (values []any) {
	for _, name := range names {
		values = append(values, name)
	}
	return values
}

// encode writes a value that came from JSON as JSON.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(out.String())
}
