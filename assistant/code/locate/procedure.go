package locate

import (
	"regexp"
	"slices"
	"sync"

	"aiserve/assistant/code/index"
)

// procedurePattern matches an order to run the checks, and a report of how they end.
var procedurePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		checks = `(?:(?:the|all|its|our|some|unit|whole|full) )*(?:test suite|tests?|suite|checks|build|linters?|CI|` +
			`(?:python3? -m )?(?:py|unit)test|jest|vitest|rspec|tox|(?:go|cargo|npm|pnpm|yarn|make|mvn|gradle|dotnet) (?:run )?(?:test|check|build|lint))`
		order   = `(?:^|[.,;:!\n] *|\b(?:and|then|please|by) )(?:re-?)?run(?:ning)? ` + "`?" + checks + "(?:[^`\n]*`)?"
		outcome = `\b` + checks + ` (?:(?:is|are|still|now|keeps?) )*(?:fail(?:s|ed|ing)?|pass(?:es)?|red|green|broken)|\b(?:failing|broken) ` + checks
	)
	return regexp.MustCompile(`(?i)` + order + `|(?:` + outcome + `)\b`)
})

// vagueWords say that something is wrong somewhere.
var vagueWords = sync.OnceValue(func() []string {
	return index.Parts(`afterwards broken cause check commit confirm investigate library out package problem something somewhere sure until verify wrong`)
})

// WithoutProcedure drops the phrases of a task that say how the work is checked, such as "and run the
// tests". Their words match the project's test runner and not the code that is meant. It reports whether there were any.
func WithoutProcedure(task string) (subject string, found bool) {
	task = task[:min(len(task), maxQuestionBytes)]
	subject = procedurePattern().ReplaceAllString(task, ". ")
	return subject, subject != task
}

// Vague reports whether the question only asks for a change, and says nothing of where.
func (q Question) Vague() bool {
	return len(q.literals) == 0 && !slices.ContainsFunc(q.stems, func(stem string) bool {
		return !slices.Contains(changeWords(), stem) && !slices.Contains(vagueWords(), stem)
	})
}
