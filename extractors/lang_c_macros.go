package extractors

import (
	"slices"
	"strings"
)

// declarations masks the macros in each declaration. It does not enter the bodies of functions.
func (m cMask) declarations(tokens []cToken) {
	for start, i := 0, 0; i <= len(tokens); i++ {
		end := "}"
		if i < len(tokens) {
			end = tokens[i].text
		}
		switch {
		case end == "(":
			i = cClosing(tokens, i)
		case end == ";" && start > 0 && m.afterTypeBody(tokens[start-1:i]):
			start = i + 1
		case end == ";" || end == "}" || end == ":" && i > start && m.accessLabel(tokens[i-1], tokens[i]):
			m.declaration(tokens[start:i], end)
			start = i + 1
		case end == "{":
			if !m.declaration(tokens[start:i], end) {
				i = m.endOfBody(tokens, i)
			}
			start = i + 1
		}
	}
}

// afterTypeBody masks the macro in "} PACKED name;". It reports whether tokens have that form.
func (m cMask) afterTypeBody(tokens []cToken) bool {
	terms := cTerms(tokens)
	if len(terms) < 3 || terms[0].text() != "}" || !m.sameLine(terms[0], terms[1]) || !terms[1].isMacro() || slices.ContainsFunc(terms, isFunction) {
		return false
	}
	m.hide(terms[1])
	return true
}

// accessLabel reports whether word and colon end a label such as "public:". It masks the words that Qt adds.
func (m cMask) accessLabel(word, colon cToken) bool {
	switch word.text {
	case "signals", "Q_SIGNALS":
		m.blank(word, colon)
	case "slots", "Q_SLOTS":
		m.blank(word)
	case "public", "private", "protected":
	default:
		return false
	}
	return true
}

// endOfBody finds the brace that closes tokens[open]. An unindented one ends a body that is still being typed.
func (m cMask) endOfBody(tokens []cToken, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch token := tokens[i]; token.text {
		case "{":
			depth++
		case "}":
			depth--
			if depth == 0 || m.text[token.start-1] == '\n' {
				return i
			}
		}
	}
	return len(tokens)
}

// declaration masks the macros in the tokens before end. It reports whether a brace there would hold declarations.
func (m cMask) declaration(tokens []cToken, end string) (opensScope bool) {
	terms := cTerms(tokens)
	leading := slices.IndexFunc(terms, func(t cTerm) bool { return !t.isMacro() })
	switch {
	case leading < 0 && end == "}": // it stands for members or declarations
		m.hide(terms...)
		return false
	case leading < 0 && len(terms) == 1 && wrapsFunction(terms[0]):
		m.unwrap(terms[0])
		return false
	case leading < 0 && end == ";" && len(terms) > 0 && strings.Contains(terms[len(terms)-1].text(), "_") && terms[len(terms)-1].args != nil:
		m.macroStatement(terms)
		return false
	case leading > 0 && (terms[leading].role() == cStatement || terms[leading].role() == cTag || terms[leading].text() == "extern"):
		m.hide(terms[:leading]...)
		terms = terms[leading:]
	}
	if len(terms) == 0 || slices.ContainsFunc(terms, func(t cTerm) bool { return t.role() == cStatement }) {
		return false
	}
	last := terms[len(terms)-1]
	tag := slices.IndexFunc(terms, func(t cTerm) bool { return t.role() == cTag })
	if tag >= 0 && (terms[tag].text() == "namespace" || end == "{" && last.args == nil && !slices.ContainsFunc(terms, isDeclarator)) {
		m.typeHeader(terms[:tag], terms[tag+1:])
		return terms[tag].text() != "enum" && !slices.ContainsFunc(tokens, func(t cToken) bool { return t.text == "=" && t.start > last.tokens[0].start })
	}
	m.typeAndName(terms)
	return len(terms) == 2 && terms[0].text() == "extern" && last.text()[0] == '"'
}

// macroStatement masks a statement that only calls a macro. DEFINE_MUTEX(lock) is left as the declaration of a variable.
func (m cMask) macroStatement(terms []cTerm) {
	call := terms[len(terms)-1]
	declares := strings.Contains(call.text(), "DEFINE") || strings.Contains(call.text(), "DECLARE")
	if declares && len(call.args) > 2 && strings.Contains(",)", call.args[2].text) {
		if name := call.args[1].text; isName(name) && !isDigit(name[0]) && !capitalized(name) && cRoles()[name] == 0 {
			m.hide(terms[:len(terms)-1]...)
			m.blank(call.args[0])
			m.blank(call.args[2:]...)
			return
		}
	}
	for _, term := range terms {
		m.blank(term.tokens...)
	}
	m.code[lengthThrough(m.text, call.args[len(call.args)-1].start, ";")-1] = ' '
}

// typeHeader masks the macros before and after the keyword in "class API Name final".
func (m cMask) typeHeader(before, after []cTerm) {
	name := lastIndexFunc(after, func(t cTerm) bool { return t.isName() && !t.isMacro() })
	if name < 0 {
		name = lastIndexFunc(after, func(t cTerm) bool { return t.isName() && t.args == nil })
	}
	m.hideMacros(before)
	m.hideMacros(after[:max(name, 0)])
	m.hideMacros(after[name+1:])
}

// typeAndName masks the macros around the type and the name of a function, a variable or a parameter.
func (m cMask) typeAndName(terms []cTerm) {
	at := declaratorIndex(terms)
	if at < 0 {
		return
	}
	name := terms[at]
	m.keepOneType(terms[:at], name)
	m.hideMacros(terms[at+1:])
	if len(name.tokens) == 3+len(name.args) && name.text() == "(" && name.args != nil { // as in "int (name)(void)"
		m.blank(name.tokens[0], name.tokens[2])
	}
	if len(name.args) < 2 {
		return
	}
	for parameters := name.args[1 : len(name.args)-1]; len(parameters) > 0; {
		parameter, length := cTerms(parameters), 1
		for _, term := range parameter {
			length += len(term.tokens)
		}
		if last := len(parameter) - 1; last > 0 && parameter[last].text() == "*" { // it has no name
			m.keepOneType(parameter[:last], parameter[last])
		} else if at := declaratorIndex(parameter); at > 0 {
			m.keepOneType(parameter[:at], parameter[at])
			m.hideMacros(parameter[at+1:])
		}
		parameters = parameters[min(length, len(parameters)):]
	}
}

// keepOneType masks all the names before a declarator but the one that is likeliest to be its type.
func (m cMask) keepOneType(terms []cTerm, declarator cTerm) {
	best, bestRank := -1, 0
	for i, term := range terms {
		if term.text() == "*" || term.text() == "&" {
			break
		}
		// Between two macros, the shorter is the type: U32, BOOL and DWORD are shorter than MEM_STATIC and WINAPI.
		rank := typeRank(term, i > 0 && terms[i-1].role() == cTag)
		if rank > bestRank || rank > 0 && rank == bestRank && (!term.isMacro() || len(term.text()) <= len(terms[best].text())) {
			best, bestRank = i, rank
		}
	}
	for i, term := range terms {
		switch {
		case i == best && term.args != nil && term.isMacro():
			m.unwrapType(term, declarator)
		case i == best || !term.isName():
		case term.isMacro(), best >= 0 && len(term.tokens) == 1 && m.sameLine(term, terms[best]):
			// A plain word on a line of its own is more likely a declaration that lacks its semicolon.
			m.hide(term)
		}
	}
}

// unwrapType leaves only the type of "API(char *) name(void)". It masks any other macro call whole.
func (m cMask) unwrapType(call, declarator cTerm) {
	if declarator.isMacro() || len(call.args) < 3 || !isWordByte(call.args[1].text[0]) || slices.ContainsFunc(call.args, func(t cToken) bool { return t.text == "," }) {
		m.hide(call)
		return
	}
	m.unwrap(call)
}

// unwrap masks a macro call but for its arguments.
func (m cMask) unwrap(call cTerm) {
	m.hide(cTerm{tokens: call.tokens[:2]})
	m.blank(call.args[len(call.args)-1])
}

func (m cMask) sameLine(a, b cTerm) bool {
	from, to := a.tokens[0].start, b.tokens[0].start
	return !strings.Contains(m.text[min(from, to):max(from, to)], "\n")
}

func (m cMask) hideMacros(terms []cTerm) {
	for _, term := range terms {
		if term.isMacro() {
			m.hide(term)
		}
	}
}

// hide masks terms as modifiers of what follows them, unless an empty line sets them apart.
func (m cMask) hide(terms ...cTerm) {
	for _, term := range terms {
		span := Span{term.tokens[0].start, term.tokens[len(term.tokens)-1].span().End}
		if strings.HasPrefix(m.text[span.End:], "\n\n") {
			fill(m.code, span, ' ')
		} else {
			fill(m.code, span, maskedModifier)
		}
	}
}
