package rpc

import (
	"context"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
)

type markupParams struct {
	locationParam
	Text  string   `json:"text"`
	Root  string   `json:"root"`
	Paths []string `json:"paths"`
}

type codeBlock struct {
	First    int    `json:"first"`
	Last     int    `json:"last"`
	Language string `json:"language"`
	Code     string `json:"code"`
	Closed   bool   `json:"closed"`
}

func (s *Service) markup(ctx context.Context, editor workspace.Editor, p markupParams) (any, error) {
	text, blocks := workspace.Decode(p.Text), []codeBlock{}
	line, counted := 0, 0
	lineOf := func(offset int) int {
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		return line
	}
	for _, block := range edit.Blocks(text) {
		blocks = append(blocks, codeBlock{lineOf(block.Start), lineOf(block.End - 1), block.Language, block.Code, block.Unclosed == ""})
	}
	return map[string]any{"links": s.Assistant.Links(ctx, editor, p.Root, p.Paths, text), "blocks": blocks}, nil
}
