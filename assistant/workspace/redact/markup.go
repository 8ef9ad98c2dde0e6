package redact

import (
	"regexp"
	"strings"
	"sync"
)

// pairedValue leads from a name to its value where the two are separate fields, attributes or elements.
var pairedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:["']?,?\s[\s\d:|+-]*["']?(?:[vV]alue|ParameterValue)["']?\s*[:=]\s*|["'],["'][vV]alue["']:|` +
		`(?:["']>|</key>|</name>)[\s+-]*<(?:value|string)>|["']?>)`)
})

// inMarkup reads XML, and lists of names and values such as a container's variables.
func (s *setting) inMarkup() span {
	link := pairedValue().FindString(ahead(s.text, s.end, reach/2))
	start := s.end + len(link)
	switch {
	case link == "":
		return span{}
	case !strings.HasSuffix(link, ">"):
		if value, ok := quotedAt(s.text, start); ok && !isMessage(value.in(s.text)) {
			return value
		}
		if value := withoutComment(lineAfter(s.text, start)); strings.Contains(link, "\n") && !endsWithAny(value, quotes+",;)") && !isType(value) {
			return span{start, start + len(value)}
		}
		return span{}
	case strings.HasPrefix(s.text[start:], "<![CDATA["):
		return until(s.text, start+len("<![CDATA["), "]")
	}
	value := until(s.text, start, "<")
	// An element that only refers to the name, such as a label or a link, holds no password.
	holds := link == ">" && endsWithAny(s.before, "<:") || strings.Contains(link, "<") || containsOneOf(s.before, "<property <entry <param <setting <prop <env")
	if holds && consistsOf(lineAfter(s.text, start), blanks) {
		return s.valueBelow(start)
	}
	if !holds || !strings.HasPrefix(s.text[value.end:], "</") || isMessage(value.in(s.text)) {
		return span{}
	}
	return value
}
