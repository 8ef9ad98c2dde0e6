package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxSchemaDepth = 10
	maxSchemaNodes = 1000 // References can make a small schema expand without bound.
)

type object = map[string]any

var (
	jsonTypes = []string{"string", "number", "integer", "boolean", "object", "array", "null"}

	// proseKeywords are told to the model in a description, since some provider refuses each of them. llama.cpp,
	// for one, fails on most patterns and on large lengths. The server still checks them.
	proseKeywords = []string{
		"format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "default",
	}
)

// portableSchema rewrites a tool's schema in the part of JSON Schema that providers have in common: type,
// description, properties, required, additionalProperties, items, an enum of strings, and anyOf below the top.
// Each parameter allows all that it did. Below depth, objects and arrays are left open.
func portableSchema(schema any, depth int, clean func(string) string) object {
	root, _ := schema.(object)
	for ; ; depth-- {
		converter := schemaConverter{root: root, clean: clean}
		if converted := converter.parameters(depth); converter.nodes <= maxSchemaNodes || depth <= 1 {
			return converted
		}
	}
}

type schemaConverter struct {
	root  object
	clean func(string) string
	nodes int
}

// parameters converts the top of the schema, which must be one object. If the original is a choice of
// objects, the result has the properties of them all, and its description says which go together.
func (c *schemaConverter) parameters(depth int) object {
	top, open := c.flatten(c.root, []string{"#"})
	branches := alternativesOf(top)
	delete(top, "anyOf")
	delete(top, "oneOf")
	result := c.convertAs("object", top, depth, open)
	properties, required := result["properties"].(object), stringsIn(top["required"])
	var choices []string
	var common []string
	for i, each := range branches {
		branch, open := c.flatten(each, open)
		for name, schema := range c.convertAs("object", branch, depth, open)["properties"].(object) {
			properties[name] = anyOf(properties[name], schema)
		}
		needs := stringsIn(branch["required"])
		if i == 0 {
			common = slices.Clone(needs)
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(needs, name) })
		if choice := strings.Join(needs, " and "); choice != "" && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	setRequired(result, append(required, common...))
	if len(properties) > 0 || top["additionalProperties"] == nil {
		delete(result, "additionalProperties")
	}
	if len(choices) > 1 {
		result["description"] = c.clean("Give " + strings.Join(choices, ", or ") + ".")
	}
	return result
}

// convert returns the portable form of any schema below the top. open lists the references that it is inside of.
func (c *schemaConverter) convert(value any, depth int, open []string) object {
	schema, open := c.flatten(value, open)
	var alternatives []any
	if branches := alternativesOf(schema); len(branches) > 0 && depth > -maxSchemaDepth && c.nodes <= maxSchemaNodes {
		for _, each := range branches {
			branch, open := c.flatten(each, open)
			for _, shared := range []string{"type", "properties", "required", "items"} {
				mergeKeyword(branch, shared, schema[shared])
			}
			alternatives = append(alternatives, c.convert(branch, depth-1, open))
		}
	} else {
		for _, name := range typesOf(schema) {
			alternatives = append(alternatives, c.convertAs(name, schema, depth, open))
		}
	}
	result := anyOf(alternatives...)
	inner, _ := result["description"].(string)
	if description := strings.TrimSpace(c.describe(schema) + " " + inner); description != "" {
		result["description"] = description
	}
	return result
}

// convertAs converts the keywords of a schema that belong to one of its types.
func (c *schemaConverter) convertAs(name string, schema object, depth int, open []string) object {
	result := object{"type": name}
	descends := depth > 0 && c.nodes <= maxSchemaNodes
	switch name {
	case "string":
		if values := stringsIn(allowedValues(schema)); c.isPlainEnum(values) {
			result["enum"] = anySlice(values)
		}
	case "array":
		result["items"] = object{} // OpenAI refuses an array without them.
		if descends {
			result["items"] = c.convert(itemsOf(schema), depth-1, open)
		}
	case "object":
		properties := object{}
		if given, _ := schema["properties"].(object); descends {
			for _, property := range slices.Sorted(maps.Keys(given)) {
				properties[property] = c.convert(given[property], depth-1, open)
			}
		}
		result["properties"] = properties
		setRequired(result, stringsIn(schema["required"]))
		// A server that turns schemas into grammars allows no other property unless it is told to.
		if more := schema["additionalProperties"]; more != false && more != nil || len(properties) == 0 && (more == nil || !descends) || schema["patternProperties"] != nil {
			result["additionalProperties"] = true
		}
	}
	return result
}

// flatten returns a copy of a schema, with its reference and its allOf merged in. A reference that
// is open already gives only its type, which ends a recursion.
func (c *schemaConverter) flatten(value any, open []string) (flat object, nowOpen []string) {
	c.nodes++
	schema, _ := value.(object)
	flat = object{}
	maps.Copy(flat, schema)
	delete(flat, "$ref")
	delete(flat, "allOf")
	parts, _ := schema["allOf"].([]any)
	if reference, ok := schema["$ref"].(string); ok {
		target := c.resolve(reference)
		if slices.Contains(open, reference) || c.nodes > maxSchemaNodes {
			target = object{"type": target["type"]}
		}
		parts, open = append(slices.Clip(parts), target), append(slices.Clip(open), reference)
	}
	nowOpen = open
	for _, each := range parts {
		part, inside := c.flatten(each, open)
		nowOpen = append(slices.Clip(nowOpen), inside[len(open):]...)
		for keyword, value := range part {
			mergeKeyword(flat, keyword, value)
		}
	}
	return flat, nowOpen
}

// resolve follows a JSON pointer into the schema itself. Any other reference allows any value, and is never fetched.
func (c *schemaConverter) resolve(reference string) object {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	var at any = c.root
	for _, step := range steps[1:] {
		list, _ := at.([]any)
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(list) {
			at = list[index]
		} else {
			fields, _ := at.(object)
			at = fields[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	target, _ := at.(object)
	return target
}

// describe returns a schema's description, followed by the keywords that the portable form lacks.
func (c *schemaConverter) describe(schema object) string {
	const safeInteger = 1<<53 - 1 // Zod gives every integer these bounds.
	var facts []string
	if values := allowedValues(schema); len(values) > 0 && (len(stringsIn(values)) == 0 && values[0] != nil || !c.isPlainEnum(stringsIn(values))) {
		facts = append(facts, "one of: "+encode(values))
	}
	for _, keyword := range proseKeywords {
		if value := schema[keyword]; value != nil && value != float64(safeInteger) && value != float64(-safeInteger) {
			facts = append(facts, keyword+": "+encode(value))
		}
	}
	description, _ := schema["description"].(string)
	if len(facts) > 0 {
		description += fmt.Sprintf(" (%s)", strings.Join(facts, ", "))
	}
	return c.clean(description)
}

// isPlainEnum reports whether values can go out as they are. Gemini refuses an empty one.
func (c *schemaConverter) isPlainEnum(values []string) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return value == "" || c.clean(value) != value })
}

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
