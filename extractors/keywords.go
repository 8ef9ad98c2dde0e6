package extractors

// Keywords lets a scan that parses nothing tell a likely declaration from a use. Each field is a
// list of words, divided by spaces.
type Keywords struct {
	Declaring string // the name after one of these is declared
	Using     string // these stand before a call, where they look like a function's result type
}

// KeywordsOf returns a language's keywords. Text in no known language gets those of every language.
func KeywordsOf(language *Language) Keywords {
	if language != nil {
		return language.keywords
	}
	var all Keywords
	for _, each := range languages {
		all.Declaring += " " + each.keywords.Declaring
		all.Using += " " + each.keywords.Using
	}
	return all
}
