package assistant_test

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAnEditNamesTheCallersThatItMayHaveBroken(t *testing.T) {
	t.Parallel()
	const archive = `-- cart.py --
class Cart:
    def __init__(self, items):
        self.items = items

    def total(self):
        return len(self.items)

    def twice(self):
        return 2 * self.total()

def tax(n):
    return n
-- bill.py --
from cart import Cart, tax

class Bill:
    def total(self):
        return 0

def pay(cart: Cart, bill: Bill):
    bill.total()
    cart.total()
    return tax(1)

empty = Cart([])
`
	for name, c := range map[string]struct {
		edits string
		want  []string
	}{
		"a new parameter":      {`{"path":"cart.py","old":"    def total(self):","new":"    # Sums.\n    def total(self, rate):"}`, []string{"bill.py:9: cart.total()", "cart.py:10: return 2 * self.total()"}},
		"with a caller":        {`{"path":"cart.py","old":"total(self)","new":"total(self, rate)"},{"path":"bill.py","old":"cart.total()","new":"cart.total(1)"}`, []string{"cart.py:9: return 2 * self.total()"}},
		"a constructor":        {`{"path":"cart.py","old":"self, items","new":"self, items, owner"}`, []string{"bill.py:12: empty = Cart([])"}},
		"a removed function":   {`{"path":"cart.py","old":"def tax(n)","new":"def duty(n)"}`, []string{"bill.py:1: from cart import Cart, tax", "bill.py:10: return tax(1)"}},
		"an imported function": {`{"path":"cart.py","old":"def tax(n)","new":"def tax(n, rate)"}`, []string{"bill.py:10: return tax(1)"}},
		"only a body":          {`{"path":"cart.py","old":"return n","new":"return 2 * n"}`, nil},
		"only the layout":      {`{"path":"cart.py","old":"def tax(n)","new":"@cache\ndef tax(\n    n,\n)"}`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := start(t, archive).use("edit", `{"edits":[`+c.edits+`]}`)[0]
			Lacks(t, result, "Error")
			var quoted []string
			for line := range strings.SplitSeq(result, "\n") {
				if strings.HasPrefix(line, "bill.py:") || strings.HasPrefix(line, "cart.py:") {
					quoted = append(quoted, line)
				}
			}
			Equal(t, quoted, c.want)
		})
	}
}
