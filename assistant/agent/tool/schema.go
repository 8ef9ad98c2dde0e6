package tool

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf describes a struct as a JSON schema. A field is required unless its json tag has
// omitempty, and its jsonschema tag is its description.
func schemaOf[A any]() map[string]any {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err) // The structs are fixed, and a test builds every tool.
	}
	simplify(schema)
	var plain map[string]any
	encoded, _ := json.Marshal(schema) // A schema is plain data, so neither step can fail.
	_ = json.Unmarshal(encoded, &plain)
	return plain
}

// simplify drops lists of types and additionalProperties. Several servers refuse them, and they cost tokens.
func simplify(schema *jsonschema.Schema) {
	for _, name := range schema.Types {
		if name != "null" {
			schema.Type = name
		}
	}
	schema.Types, schema.AdditionalProperties = nil, nil
	for _, property := range schema.Properties {
		simplify(property)
	}
	if schema.Items != nil {
		simplify(schema.Items)
	}
}
