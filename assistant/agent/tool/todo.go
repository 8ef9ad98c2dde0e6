package tool

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/support/textutil"
)

type todoArguments struct {
	Items []todoItem `json:"items"`
}

type todoItem struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

func todo(_ context.Context, env Env, arguments todoArguments) (Plan, error) {
	const maxItems, maxLength = 30, 160
	if len(arguments.Items) == 0 || len(arguments.Items) > maxItems {
		return Plan{}, fmt.Errorf("the list must have 1 to %d items", maxItems)
	}
	var list strings.Builder
	for _, item := range arguments.Items {
		text, mark := textutil.Brief(env.Masker.Mask(item.Text), maxLength), ' '
		if text == "" {
			return Plan{}, errors.New(`an item's "text" is missing`)
		}
		if item.Done {
			mark = 'x'
		}
		fmt.Fprintf(&list, "[%c] %s\n", mark, text)
	}
	return Plan{Result: "The user sees the list.", Shown: list.String()}, nil
}
