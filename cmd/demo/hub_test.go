package main

import (
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func hubWith(t *testing.T, files map[string]string) hub {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, ok := files[path.Base(r.URL.Path)]
		if !ok {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write([]byte(text))
	}))
	t.Cleanup(server.Close)
	return hub{server.URL, t.TempDir()}
}

func fetched(t *testing.T, h hub) string {
	file, err := h.model(t.Context(), os.Rename)
	OK(t, err)
	left, _ := os.ReadDir(h.cache)
	Equal(t, len(left), 1)
	text, err := os.ReadFile(file)
	OK(t, err)
	return string(text)
}

func TestTheDefaultModelIsDownloadedOnce(t *testing.T) {
	t.Parallel()
	files := map[string]string{defaultFile: "weights"}
	h := hubWith(t, files)
	Equal(t, fetched(t, h), "weights")
	clear(files)
	Equal(t, fetched(t, h), "weights")
}

func TestTheFallbackIsConverted(t *testing.T) {
	t.Parallel()
	table := `{"model.layers.0.self_attn.q_proj.weight":{"dtype":"BF16","shape":[4,1],"data_offsets":[0,8]},` +
		`"model.norm.weight":{"dtype":"BF16","shape":[1],"data_offsets":[8,10]}}`
	converted := fetched(t, hubWith(t, map[string]string{
		"config.json": `{"hidden_size":4,"num_attention_heads":1}`, "tokenizer_config.json": `{"chat_template":"TEMPLATE"}`,
		"tokenizer.json":    `{"model":{"vocab":{"word":0},"merges":[]}}`,
		"model.safetensors": string(binary.LittleEndian.AppendUint64(nil, uint64(len(table)))) + table + "AABBCCDDNN",
	}))
	Contains(t, converted, "GGUF", "TEMPLATE", "blk.0.attn_q.weight", "output_norm.weight")
	data := converted[len(converted)-2*ggufAlignment:]
	Equal(t, []string{data[:8], data[ggufAlignment:][:4]}, []string{"AACCBBDD", "\x00\x00NN"})
}
