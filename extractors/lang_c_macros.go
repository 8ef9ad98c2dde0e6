package extractors

import (
	"slices"
	"strings"
	"sync"
)

// cRole is what a keyword does in a declaration. Any other word has the role 0.
type cRole uint8

const (
	cModifier cRole = iota + 1
	cPrimitive
	cTag       // it is followed by the name of a type or a namespace
	cStatement // it starts something that has no type and name to find
)

var cRoles = sync.OnceValue(func() map[string]cRole {
	return mergeTables(map[string]cRole{
		`const volatile static extern inline virtual explicit constexpr consteval constinit mutable register typedef friend template
		typename thread_local _Thread_local _Noreturn restrict __restrict __inline __inline__ __extension__ noexcept throw override
		final try alignas`: cModifier,
		"void char short int long float double signed unsigned bool _Bool auto decltype":                                    cPrimitive,
		"class struct union enum namespace":                                                                                 cTag,
		"using return if else for while do switch case goto delete static_assert requires concept public private protected": cStatement,
	})
})

// macroLike reports whether a word is spelled as macros are: API, PyAPI_FUNC or __init.
func macroLike(word string) bool {
	if len(word) < 2 || !isWordByte(word[0]) || isDigit(word[0]) || cRoles()[word] != 0 {
		return false
	}
	last := word[strings.LastIndexByte(word, '_')+1:]
	return strings.HasPrefix(word, "__") || word == strings.ToUpper(word) && word != strings.ToLower(word) ||
		len(last) > 3 && last == strings.ToUpper(last) && capitalized(last)
}

// cTerm is a part of a declaration: a name with its qualifiers and arguments, or a punctuation mark.
type cTerm struct {
	tokens []cToken
	args   []cToken // the end of tokens, from "(" to ")"
}

func (t cTerm) text() string { return t.tokens[0].text }

func (t cTerm) role() cRole { return cRoles()[t.text()] }

// isName reports whether the term is a type, a declarator or a macro.
func (t cTerm) isName() bool {
	return t.role() == 0 && (isWordByte(t.text()[0]) || strings.Contains("(~::", t.text()))
}

func (t cTerm) isMacro() bool { return len(t.tokens) == 1+len(t.args) && macroLike(t.text()) }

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

// isDeclarator reports whether a term shows that a function or a pointer is declared.
func isDeclarator(t cTerm) bool {
	return t.text() == "*" || isFunction(t)
}

func isFunction(t cTerm) bool { return t.args != nil && t.isName() && !t.isMacro() }

// wrapsFunction reports whether a macro call is like EXPORT(int f(void)).
func wrapsFunction(call cTerm) bool {
	if len(call.args) < 2 {
		return false
	}
	inner := cTerms(call.args[1 : len(call.args)-1])
	return len(inner) > 1 && inner[0].role() != 0 && isFunction(inner[len(inner)-1])
}

// cTerms groups the tokens of a declaration, up to its value, its bases or its second declarator.
func cTerms(tokens []cToken) (terms []cTerm) {
	for len(tokens) > 0 && !slices.Contains([]string{"=", ",", ":", "->"}, tokens[0].text) {
		end := cNameLength(tokens)
		term := cTerm{tokens: tokens[:end]}
		if end < len(tokens) && tokens[end].text == "(" && (term.isName() || term.role() != 0) {
			// In "int (*f)(void)", the first parentheses are the declarator.
			if after := cClosing(tokens, end) + 1; after == len(tokens) || tokens[after].text != "(" {
				term = cTerm{tokens[:after], tokens[end:after]}
			}
		}
		terms, tokens = append(terms, term), tokens[len(term.tokens):]
	}
	return terms
}

// cNameLength counts the tokens of a name such as a::B<T>::~B or operator<, or of a group in brackets.
func cNameLength(tokens []cToken) int {
	if first := tokens[0].text; first == "(" || first == "[" {
		return cClosing(tokens, 0) + 1
	}
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i].text; {
		case text == "::" || text == "~":
			continue
		case text == "operator":
			for i += 2; i < len(tokens) && tokens[i].text != "("; {
				i++
			}
			return min(i, len(tokens))
		case !isWordByte(text[0]):
			return i + 1
		case i+1 < len(tokens) && tokens[i+1].text == "<":
			i = cClosing(tokens, i+1)
		}
		if i+1 == len(tokens) || tokens[i+1].text != "::" || cRoles()[tokens[0].text] != 0 {
			return i + 1
		}
	}
	return len(tokens)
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

// declaratorIndex finds the term that is declared, or returns -1.
func declaratorIndex(terms []cTerm) int {
	isPlain := func(t cTerm) bool { return t.isName() && !t.isMacro() }
	if i := slices.IndexFunc(terms, isFunction); i >= 0 {
		return i
	}
	// A plain word after a type is the name. Otherwise the name is spelled like a macro itself.
	i := lastIndexFunc(terms, isPlain)
	isType := func(t cTerm) bool { return isPlain(t) || t.role() == cPrimitive || strings.Contains("*&", t.text()) }
	if i > 0 && slices.ContainsFunc(terms[:i], isType) {
		return i
	}
	return lastIndexFunc(terms, cTerm.isName)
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

// typeRank says how surely a term is a type. It is 0 for one that cannot be.
func typeRank(term cTerm, afterTag bool) int {
	switch {
	case term.role() == cPrimitive || afterTag:
		return 4
	case !term.isName():
		return 0
	case !term.isMacro():
		return 3
	case term.args == nil:
		return 2
	}
	return 1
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

func lastIndexFunc[T any](items []T, matches func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if matches(item) {
			return i
		}
	}
	return -1
}
