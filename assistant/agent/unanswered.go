package agent

import (
	"errors"

	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/session"
)

// keepUnanswered stores a question for which there is no model, so that it can be retried after the set-up.
func keepUnanswered(s *session.Session, request Request, failure error) {
	if _, noModel := errors.AsType[llm.UnavailableError](failure); !noModel || request.Message == nil || request.Kind != Ordinary {
		return
	}
	c := composer{session: s, request: request}
	question, attached, err := c.fitQuestion(Budget(s, ConfiguredEndpoint(s)).Question)
	if err != nil {
		return
	}
	question.Title, question.Context = c.title(question.Typed(), nil), attached
	question.Root, question.Roots = s.Code.Root, s.OtherRoots()
	s.Append(question)
	if question.Replaces != "" {
		s.UI.Emit(event.Rewind{Turn: question.Replaces, Question: question.Typed()})
	}
	s.UI.Emit(session.ContextEvent(question))
}
