package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestOnlyRealMentionsCountTowardsTheLimit(t *testing.T) {
	s := start(t, "-- real.txt --\nthe real one\n")
	Contains(t, s.sent(nil, strings.Repeat("@Override ", 199)+"@real.txt"), "the real one")
	Lacks(t, s.notices(), "looked up")
	s.sent(nil, strings.Repeat("@Override ", 200)+"@real.txt")
	Contains(t, s.notices(), "Only the first 200 words")

	var question string
	for i := 1; i <= 21; i++ {
		s.Write(fmt.Sprintf("f%d.txt", i), fmt.Sprintf("text %d.\n", i))
		question += fmt.Sprintf("@f%d.txt ", i)
	}
	sent := s.sent(nil, question)
	Contains(t, sent, "text 20.")
	Lacks(t, sent, "text 21.")
	Contains(t, s.notices(), "@f21.txt and any later mentions were not sent")
}
