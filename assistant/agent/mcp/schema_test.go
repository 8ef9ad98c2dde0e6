package mcp

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	. "aiserve/assistant/workspace/workspacetest"
)

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	OK(t, json.Unmarshal([]byte(text), &value))
	return value
}

func portable(schema any) object { return portableSchema(schema, maxSchemaDepth, strings.TrimSpace) }

func TestTheTopOfASchemaIsOneObject(t *testing.T) {
	t.Parallel()
	const empty = `{"type":"object","properties":{}}`
	for name, c := range map[string]struct{ given, want string }{
		"no properties":         {`{"type":"object"}`, empty},
		"no schema":             {`null`, empty},
		"PHP's empty object":    {`{"type":"object","properties":[],"required":null}`, empty},
		"another type":          {`{"type":"string","enum":["a"],"not":{}}`, empty},
		"a reference to itself": {`{"$ref":"#"}`, empty},
		"a required name that is no property": {
			`{"properties":{"a":{"type":"string"}},"required":["a","b","a"],"additionalProperties":false,"$schema":"x"}`,
			`{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`,
		},
		"a choice of objects": {
			`{"oneOf":[{"properties":{"kind":{"const":"url"},"url":{"type":"string"}},"required":["kind","url"]},{"$ref":"#/$defs/file"}],
			"$defs":{"file":{"properties":{"kind":{"const":"file"},"id":{"type":"integer"}},"required":["kind","id"]}}}`,
			`{"type":"object","description":"Give kind and url, or kind and id.","required":["kind"],"properties":{"url":{"type":"string"},"id":{"type":"integer"},
			"kind":{"anyOf":[{"type":"string","enum":["url"]},{"type":"string","enum":["file"]}]}}}`,
		},
		"one of two properties": {
			`{"properties":{"a":{"type":"string"},"b":{"type":"string"}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
			`{"type":"object","description":"Give a, or b.","properties":{"a":{"type":"string"},"b":{"type":"string"}}}`,
		},
		"allOf": {
			`{"allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"b":{"type":"boolean"}},"required":["b"]}]}`,
			`{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"boolean"}},"required":["a","b"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) { Equal(t, encode(portable(decode(t, c.given))), encode(decode(t, c.want))) })
	}
}

func TestAParameterKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	const open = `{"type":"object","properties":{},"additionalProperties":true}`
	for name, c := range map[string]struct{ given, want string }{
		"an array with no items":  {`{"type":"array"}`, `{"type":"array","items":{}}`},
		"a tuple":                 {`{"type":"array","items":[{"type":"string"},{"type":"number"}]}`, `{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"number"}]}}`},
		"a free object":           {`{"type":"object"}`, open},
		"a list of types":         {`{"type":["string","null"],"description":"A."}`, `{"anyOf":[{"type":"string"},{"type":"null"}],"description":"A."}`},
		"an enum of numbers":      {`{"enum":[1,2]}`, `{"type":"number","description":"(one of: [1,2])"}`},
		"a mixed enum":            {`{"enum":["auto",0]}`, `{"anyOf":[{"type":"string","enum":["auto"]},{"type":"number"}],"description":"(one of: [\"auto\",0])"}`},
		"an empty choice":         {`{"type":"string","enum":["","a"]}`, `{"type":"string","description":"(one of: [\"\",\"a\"])"}`},
		"constraints":             {`{"type":"string","description":"A.","pattern":"\\S","maxLength":65536}`, `{"type":"string","description":"A. (pattern: \"\\\\S\", maxLength: 65536)"}`},
		"Zod's bounds":            {`{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}`, `{"type":"integer"}`},
		"draft 3":                 {`{"type":"STRING","required":true}`, `{"type":"string"}`},
		"a foreign reference":     {`{"$ref":"other.json#/a"}`, `{}`},
		"a recursion":             {`{"$ref":"#/$defs/a~1node"}`, `{"type":"object","properties":{"next":` + open + `}}`},
		"names that are keywords": {`{"properties":{"pattern":{"type":"string"},"$ref":true}}`, `{"type":"object","properties":{"pattern":{"type":"string"},"$ref":{}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			schema := decode(t, `{"properties":{"p":`+c.given+`},"$defs":{"a/node":{"type":"object","properties":{"next":{"$ref":"#/$defs/a~1node"}}}}}`)
			Equal(t, encode(portable(schema)["properties"].(object)["p"]), encode(decode(t, c.want)))
		})
	}
}

func TestReferencesCannotExpandWithoutBound(t *testing.T) {
	t.Parallel()
	for _, shape := range []string{`{"properties":{"a":%s,"b":%[1]s,"c":%[1]s,"d":%[1]s}}`, `{"allOf":[%s,%[1]s,%[1]s]}`, `{"anyOf":[%s,{"items":%[1]s},%[1]s]}`} {
		var definitions []string
		for level := range 60 {
			definitions = append(definitions, fmt.Sprintf(`"%d":`, level)+fmt.Sprintf(shape, fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, level+1)))
		}
		schema := portable(decode(t, `{"properties":{"a":{"$ref":"#/$defs/0"},"z":{"type":"string"}},"$defs":{`+strings.Join(definitions, ",")+`}}`))
		Equal(t, len(encode(schema)) < 100_000, true)
		Equal(t, encode(schema["properties"].(object)["z"]), `{"type":"string"}`)
	}
}

// TestAnySchemaBecomesPortable checks the providers' rules, and that no valid value of a parameter is ruled out, on random schemas.
func TestAnySchemaBecomesPortable(t *testing.T) {
	t.Parallel()
	validCalls := 0
	for seed := range uint64(600) {
		random := generator{rand.New(rand.NewPCG(seed, 0))}
		top, original := random.schema(3), object{"properties": object{"p": random.schema(3)}}
		definitions := object{"shared": object{"properties": object{"a": random.schema(1)}}}
		top["$defs"], original["$defs"] = definitions, definitions
		converted := portable(decode(t, encode(original)))
		for _, each := range []object{converted, portable(decode(t, encode(top)))} {
			if problem := departure(each); problem != "" || each["type"] != "object" || each["anyOf"] != nil {
				t.Fatalf("seed %d: %s in %s", seed, problem, encode(each))
			}
		}
		before, after := validator(t, original), validator(t, converted)
		for range 20 {
			call := object{"p": random.value(2)}
			if before.Validate(call) != nil {
				continue
			}
			validCalls++
			if err := after.Validate(call); err != nil {
				t.Fatalf("seed %d: %s suits %s\nbut not %s: %v", seed, encode(call), encode(original), encode(converted), err)
			}
		}
	}
	Equal(t, validCalls > 1200, true)
}

func validator(t *testing.T, schema object) *jsonschema.Resolved {
	var parsed jsonschema.Schema
	OK(t, json.Unmarshal([]byte(encode(schema)), &parsed))
	resolved, err := parsed.Resolve(nil)
	OK(t, err)
	return resolved
}

// departure names a rule of some provider that a schema breaks, or returns "".
func departure(schema object) string {
	properties, _ := schema["properties"].(object)
	children, _ := schema["anyOf"].([]any)
	for keyword := range schema {
		if !slices.Contains([]string{"type", "description", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}, keyword) {
			return "the keyword " + keyword
		}
	}
	switch kind, _ := schema["type"].(string); {
	case schema["type"] != nil && !slices.Contains(jsonTypes, kind):
		return "an unknown type"
	case kind == "object" && properties == nil, kind == "array" && schema["items"] == nil:
		return "no properties or no items"
	case schema["enum"] != nil && (kind != "string" || len(stringsIn(schema["enum"])) != len(schema["enum"].([]any))):
		return "an enum that is not of strings"
	case slices.ContainsFunc(stringsIn(schema["required"]), func(name string) bool { return properties[name] == nil }):
		return "a required name that is no property"
	case kind == "array":
		children = append(children, schema["items"])
	}
	for _, property := range properties {
		children = append(children, property)
	}
	for _, child := range children {
		if problem := departure(child.(object)); problem != "" {
			return problem
		}
	}
	return ""
}

type generator struct{ *rand.Rand }

func (g generator) names() (names []any) {
	names = []any{}
	for _, name := range []string{"a", "b", "c"} {
		if g.IntN(2) == 0 {
			names = append(names, name)
		}
	}
	return names
}

func (g generator) value(depth int) any {
	values := []any{"x", "y", "", 1.0, 2.5, true, nil}
	if depth > 0 {
		values = append(values, []any{g.value(depth - 1)}, []any{g.value(depth - 1), g.value(depth - 1)}, object{"a": g.value(depth - 1)})
	}
	return values[g.IntN(len(values))]
}

func (g generator) schema(depth int) object {
	schema := object{}
	kind := func() any { return jsonTypes[g.IntN(len(jsonTypes))] }
	for range g.IntN(4) {
		switch choice := g.IntN(5 + 7*min(depth, 1)); choice {
		case 0:
			schema["type"] = kind()
		case 1:
			schema["type"] = []any{"null", jsonTypes[g.IntN(len(jsonTypes)-1)]}
		case 2:
			schema["enum"] = []any{g.value(0), "z"}
		case 3:
			schema["required"] = g.names()
		case 4:
			schema["pattern"] = "x"
		case 5, 6:
			properties := object{}
			for _, name := range g.names() {
				properties[name.(string)] = g.schema(depth - 1)
			}
			schema["type"], schema["properties"] = "object", properties
		case 7:
			schema["type"], schema["items"] = "array", g.schema(depth-1)
		case 8:
			schema["type"], schema["$ref"] = "object", "#/$defs/shared"
		default:
			schema[[]string{"anyOf", "oneOf", "allOf"}[choice-9]] = []any{g.schema(depth - 1), g.schema(depth - 1)}
		}
	}
	return schema
}

func FuzzAnyJSONBecomesAPortableSchema(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"$ref":"#/$defs/a"},"b":{"type":["array","null"],"items":{"enum":["x"]}}},"$defs":{"a":{"allOf":[{"$ref":"#"}]}}}`)
	f.Add(`{"oneOf":[{"properties":{"a":true},"required":["a","b"]},{"additionalProperties":{"const":1}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var schema any
		if json.Unmarshal([]byte(text), &schema) != nil {
			t.Skip()
		}
		encoded, err := json.Marshal(portable(schema))
		OK(t, err)
		Equal(t, departure(decode(t, string(encoded)).(object)), "")
	})
}
