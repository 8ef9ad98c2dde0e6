package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// condition holds if all the tests of one of its alternatives do.
type condition struct {
	source       string
	alternatives [][]test
}

// test compares two operands, or with no operator asks whether the left one is true.
type test struct {
	negated     bool
	left, right piece
	operator    string
}

func parseCondition(source string) (*condition, error) {
	c := &condition{source: source, alternatives: [][]test{nil}}
	rest := source
	skip := func() { rest = strings.TrimLeft(rest, " \t\n{}") } // braces around a name change nothing
	take := func(words ...string) string {
		skip()
		next, _, _ := cutOperand(rest)
		for _, word := range words {
			if strings.EqualFold(next.variable, word) || !inName(rune(word[0])) && strings.HasPrefix(rest, word) {
				rest = rest[max(len(word), len(next.variable)):]
				return word
			}
		}
		return ""
	}
	ok := true
	operand := func() (p piece) {
		skip()
		if p, rest, ok = cutOperand(rest); constant(p.variable) {
			return piece{text: p.variable}
		}
		return p
	}
	for joiner := "and"; joiner != "" && ok; {
		var t test
		t.negated = take("not") != ""
		if t.left = operand(); ok {
			if t.operator = take("==", "!=", "contains"); t.operator != "" {
				t.right = operand()
			}
		}
		last := len(c.alternatives) - 1
		c.alternatives[last] = append(c.alternatives[last], t)
		if joiner = take("and", "or"); joiner == "or" {
			c.alternatives = append(c.alternatives, nil)
		}
	}
	if !ok || rest != "" {
		return nil, fmt.Errorf(`%.60q is no condition: write NAME, NAME == "text", NAME != "text" or NAME contains "text", joined by not, and, or`, source)
	}
	return c, nil
}

// constant reports whether a word stands for itself in a condition.
func constant(word string) bool {
	_, notNumber := strconv.Atoi(word)
	return notNumber == nil || strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

func (c *condition) operands() (operands []piece) {
	for _, t := range slices.Concat(c.alternatives...) {
		operands = append(operands, t.left, t.right)
	}
	return operands
}

// holds is true of no condition at all.
func (c *condition) holds(values Values) bool {
	return c == nil || slices.ContainsFunc(c.alternatives, func(tests []test) bool {
		return !slices.ContainsFunc(tests, func(t test) bool { return t.compare(values) == t.negated })
	})
}

func (t test) compare(values Values) bool {
	left, right := t.left.value(values), t.right.value(values)
	switch t.operator {
	case "contains":
		return strings.Contains(left, right)
	case "":
		return !slices.Contains([]string{"", "false", "no", "0"}, strings.ToLower(strings.TrimSpace(left)))
	}
	return (strings.TrimSpace(left) == strings.TrimSpace(right)) == (t.operator == "==")
}

func (c *condition) String() string {
	if c == nil {
		return ""
	}
	return strings.Join(strings.Fields(c.source), " ")
}
