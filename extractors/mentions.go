package extractors

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mention is one place where a name stands as a whole word.
type Mention struct {
	Span
	Role Role
	Expr *Expr // what it refers to, if its role is Reference or a shorthand
	Key  *Expr // for a key of an object literal, the member of the type that the literal must have

	Unnarrowed *Unnarrowed // for a member, nil if the code before it may have narrowed its holder's type

	Declared Kind // what it declares, if its role is NameDeclaration or MemberDeclaration
	Assigns  bool // its role is ShorthandPattern, and the variable exists already
	Scope    Span // the innermost block or function around it
}

// Role is what a mention does.
type Role uint8

// The roles.
const (
	Unread            Role = iota // code whose meaning the reader does not know
	Reference                     // it uses something that is not a local variable
	NameDeclaration               // it declares a name in a file or in a function
	MemberDeclaration             // it declares a member of a type or of a literal
	FieldParameter                // it declares a parameter that is also a field
	LocalName                     // it binds or uses a local variable
	ShorthandValue                // { name } in a literal, which declares a key and uses Expr
	ShorthandPattern              // { name } in a pattern, which uses the member Expr and declares a variable
	InComment
	InString
)

// Mentions lists every mention of name, in order. It needs the whole syntax, so it may parse the file again.
func (f *File) Mentions(name string) (mentions []Mention) {
	for _, at := range wholeWords(f.Text, name) {
		mentions = append(mentions, Mention{Span: at})
	}
	if f.Language == nil || len(mentions) == 0 {
		return mentions
	}
	f.withRoot(func(root *node) {
		root.reshape(root.kind, slices.DeleteFunc(root.children(), func(statement *node) bool {
			return !strings.Contains(statement.text(), name) || statement.End-statement.Start > maxAnalyzeBytes
		}))
		r := newReader(f.Language, root.Span)
		r.readMembers(root)
		uses := map[Span]*Expr{}
		for _, use := range slices.Concat(f.maskedUses(root.Span), r.analysis.Uses) {
			if use.Expr.Name == name || use.Expr.Op == Local {
				uses[use.Span] = use.Expr
			}
		}
		for i, m := range mentions {
			if f.code[m.Start:m.End] == name {
				mentions[i] = r.describe(root.descend(m.Span), m.Span, name, uses)
			} else if uses[m.Span] != nil {
				mentions[i].Role, mentions[i].Expr = Reference, uses[m.Span]
			}
		}
	})
	return mentions
}

// withRoot calls use with the file's syntax. Where a type checker will need the whole tree anyway, it uses that.
func (f *File) withRoot(use func(root *node)) {
	if !f.Language.Traits.ComputedTypes {
		f.Language.parse(f.code, 0, use)
	} else if whole := f.Syntax(); whole != nil {
		use(&node{Span: whole.Root.Span, tree: &tree{language: f.Language, source: f.code}, copied: whole.Root})
	}
}

func wholeWords(text, word string) (spans []Span) {
	for end := 0; word != ""; {
		i := strings.Index(text[end:], word)
		if i < 0 {
			break
		}
		start := end + i
		end = start + len(word)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !isWordRune(before) && !isWordRune(after) {
			spans = append(spans, Span{start, end})
		}
	}
	return spans
}

func isWordRune(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// describe says what the word at a span does. n is the innermost node around it, and has been read.
func (r *reader) describe(n *node, at Span, name string, uses map[Span]*Expr) Mention {
	m := Mention{Span: at, Expr: uses[n.Span], Scope: r.scopeAround(n)}
	if closing := n.nearest(func(a *node) bool { return a.field == "close_tag" }); closing != nil {
		if opening, own := closing.one("^.open_tag.name"), closing.one("name"); opening != nil && own != nil {
			m.Expr = uses[at.moved(opening.Start-own.Start)]
		}
	} else if quoted := n.nearest(func(a *node) bool { return a.kind == "quoted_type" }); quoted != nil {
		m.Expr = uses[quoted.Span]
	}
	if m.Expr != nil && m.Expr.Op == Local {
		m.Expr = nil
	}
	isWhole := bareName(n) == name
	statement := n.nearest(func(a *node) bool { return r.language.imports[a.kind] != nil })
	switch {
	case n.hasCommentAt(at):
		m.Role, m.Expr = InComment, nil
	case m.Expr == nil && (strings.Contains(n.kind, "string") || n.kind == "jsx_text" || n.kind == "regex_pattern"):
		m.Role = InString
	case n.parent == nil:
	case !isWhole && m.Expr == nil:
		if strings.HasSuffix(n.kind, "identifier") { // a longer name, such as $name or #name
			m.Role = LocalName
			m.Scope = Span{}
		}
	case statement != nil:
		m.Role, m.Expr = r.importedName(statement, n, name)
	case r.language.patterns[n.kind].member == "@":
		m.Role, m.Unnarrowed = ShorthandPattern, r.unnarrowed(n)
		assignment := n.nearest(func(a *node) bool { return r.language.rules[a.kind].assigns })
		m.Assigns = assignment.one("left") != nil && assignment.one("left").Contains(at)
	case strings.Contains(n.kind, "shorthand") || strings.Contains(n.parent.kind, "shorthand"):
		m.Role, m.Key = ShorthandValue, r.keyOf(n, name)
	case m.Expr != nil:
		m.Role, m.Unnarrowed = Reference, r.unnarrowed(n)
	default:
		r.describeName(&m, n, name)
	}
	return m
}

// describeName describes a name that is no reference to anything outside its function.
func (r *reader) describeName(m *Mention, n *node, name string) {
	declaring := n.nearest(func(a *node) bool { return r.language.rules[a.kind].name != "" })
	if declaring != nil {
		rule := r.language.rules[declaring.kind]
		names := slices.Concat(declaring.all(rule.name), declaring.all(rule.aliases))
		i := slices.IndexFunc(names, func(each *node) bool { return each.Contains(n.Span) })
		switch {
		case i < 0:
		case n.Start == names[i].Start && strings.HasPrefix(n.textAfter(), ".") && !n.visited: // the owner in Cart.prototype.total = …
			m.Role, m.Expr = Reference, &Expr{Op: Name, Name: name}
			return
		case rule.field:
			m.Role = FieldParameter
			return
		case !rule.local:
			m.Role, m.Declared, m.Scope = NameDeclaration, rule.kind, r.scopeAround(declaring)
			if holder := declaring.parent.nearest(r.isHolder); holder != nil && r.language.rules[holder.kind].kind != Function {
				m.Role, m.Key = MemberDeclaration, r.keyOf(declaring, name)
			}
			return
		}
	}
	isLabel := slices.Contains(n.parent.all(r.language.labels[n.parent.kind]), n)
	if n.visited && !isLabel && r.language.forms[n.kind] != nil {
		m.Role = LocalName
	}
}

// importedName gives what a name in an import statement stands for.
func (r *reader) importedName(statement, n *node, name string) (Role, *Expr) {
	if n.nearest(func(a *node) bool { return a.field == "module_name" }) != nil {
		return InString, nil
	}
	var meanings []*Expr
	isQualifier := strings.HasPrefix(n.textAfter(), ".") || strings.HasPrefix(n.textAfter(), "::")
	for _, item := range r.language.imports[statement.kind](statement) {
		if !isQualifier && (item.As == name || item.Target.LastName() == name) {
			meanings = append(meanings, item.Target)
		}
		for part := item.Target; isQualifier && part != nil; part = part.X {
			if part.Name == name && (part != item.Target || item.As == Everything) {
				meanings = append(meanings, part)
			}
		}
	}
	if len(meanings) == 0 {
		return Unread, nil
	}
	return Reference, anyOf(meanings...)
}

func (r *reader) isHolder(n *node) bool { return r.language.rules[n.kind].kind != Variable }

func (r *reader) scopeAround(n *node) Span {
	scope := n.parent.nearest(func(a *node) bool {
		_, opens := r.language.scopes[a.kind]
		return opens || r.language.rules[a.kind].kind == Function
	})
	if scope == nil {
		return Span{}
	}
	return scope.Span
}

// descend finds the innermost node that holds span.
func (n *node) descend(span Span) *node {
	for {
		i := slices.IndexFunc(n.children(), func(kid *node) bool { return kid.Contains(span) })
		if i < 0 {
			return n
		}
		n = n.children()[i]
	}
}

// nearest finds the first of n and its ancestors that matches, or nil.
func (n *node) nearest(matches func(*node) bool) *node {
	for n != nil && !matches(n) {
		n = n.parent
	}
	return n
}

// hasCommentAt looks among the children that node.children leaves out.
func (n *node) hasCommentAt(span Span) bool {
	if n.copied != nil {
		return slices.ContainsFunc(n.copied.Tree.comments, func(comment Span) bool { return comment.Contains(span) })
	} else if n.raw == nil {
		return false
	}
	if n.raw.IsExtra() && !n.raw.IsError() { // a cursor gives a comment the kind of its parent, if that kind is an alias
		return true
	}
	cursor := n.tree.cursor
	cursor.Reset(n.raw)
	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		if raw := cursor.CurrentNode(); n.tree.trimmed(int(raw.StartByte()), int(raw.EndByte())).Contains(span) {
			return strings.HasSuffix(raw.Type(), "comment")
		}
	}
	return false
}

// Hoists reports whether a local name may be used above the place that declares it.
func (l *Language) Hoists() bool {
	l.load()
	return l.hoists
}
