package mcp

import (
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
		more := schema["additionalProperties"]
		statedOpen := more != nil && more != false || schema["patternProperties"] != nil
		if statedOpen || !descends || len(properties) == 0 && more == nil {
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
	values := slices.DeleteFunc(slices.Clone(allowedValues(schema)), func(value any) bool { return value == nil })
	if texts := stringsIn(values); len(values) > len(texts) || len(texts) > 0 && !c.isPlainEnum(texts) {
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
