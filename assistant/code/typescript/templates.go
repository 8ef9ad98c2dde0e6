package typescript

import (
	"slices"
	"strconv"
	"strings"
)

// This file evaluates the types that compute strings.

// templateFrom reads `a${B}`, as a type or as an expression.
func (c *Checker) templateFrom(n *node, evaluate func(*node) *Type) *Type {
	return c.template(mapped(n.Children, func(part *node) *Type {
		if part.Is("template_type", "template_substitution") {
			return evaluate(part.At(0))
		}
		return c.literal(stringType, part.Text())
	}))
}

// template joins types as text.
func (c *Checker) template(parts []*Type) *Type {
	count := 1
	for _, part := range parts {
		if count *= len(part.alternatives()); count > maxAlternatives || part == opaqueType {
			return opaqueType
		}
	}
	var joined []*Type
	for i, part := range parts {
		last := len(joined) - 1
		switch {
		case part.is(unionKind, neverKind):
			return c.mapType(part, func(each *Type) *Type { return c.template(slices.Concat(parts[:i], []*Type{each}, parts[i+1:])) })
		case part.kind != literalKind:
			joined = append(joined, part)
		case last >= 0 && joined[last].kind == literalKind:
			joined[last] = c.literal(stringType, joined[last].text+part.text)
		default:
			joined = append(joined, c.literal(stringType, part.text))
		}
	}
	switch {
	case len(joined) == 0:
		return c.literal(stringType, "")
	case len(joined) == 1 && (joined[0].kind == literalKind || joined[0] == stringType):
		return joined[0]
	}
	return c.intern(Type{kind: templateKind, parts: joined})
}

// matchTemplate splits text into one piece for each part of a template. It gives nil if the text does not fit.
func matchTemplate(text string, template *Type) (pieces []string) {
	for i, part := range template.parts {
		length := len(text)
		switch rest := template.parts[i+1:]; {
		case part.kind == literalKind:
			if length = len(part.text); !strings.HasPrefix(text, part.text) {
				return nil
			}
		case len(rest) == 0:
		case rest[0].kind != literalKind:
			length = 1
		case len(rest) == 1:
			length -= len(rest[0].text)
		default:
			length = strings.Index(text, rest[0].text)
		}
		if length < 0 || length > len(text) {
			return nil
		}
		if _, err := strconv.ParseFloat(text[:length], 64); part == numberType && err != nil {
			return nil
		}
		pieces, text = append(pieces, text[:length]), text[length:]
	}
	if text != "" {
		return nil
	}
	return pieces
}

// intrinsic evaluates the types that the compiler defines, such as Capitalize<T>.
func (c *Checker) intrinsic(name string, argument *Type) *Type {
	return c.mapType(argument, func(t *Type) *Type {
		if c.isGeneric(t) {
			return c.intern(Type{kind: caseKind, text: name, parts: []*Type{t}})
		} else if t.kind != literalKind || t.text == "" || name == "NoInfer" {
			return t
		}
		changed, change := len(t.text), strings.ToLower
		if name == "Uppercase" || name == "Capitalize" {
			change = strings.ToUpper
		}
		if strings.HasSuffix(name, "apitalize") {
			changed = len(string([]rune(t.text)[:1]))
		}
		changed = min(changed, len(t.text))
		return c.literal(stringType, change(t.text[:changed])+t.text[changed:])
	})
}
