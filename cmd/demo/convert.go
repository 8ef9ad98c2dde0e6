package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkpoint is the description of a SmolLM2 model, from the hub's three JSON files.
type checkpoint struct {
	Context      uint32             `json:"max_position_embeddings"`
	Width        uint32             `json:"hidden_size"`
	Layers       uint32             `json:"num_hidden_layers"`
	FeedForward  uint32             `json:"intermediate_size"`
	Heads        uint32             `json:"num_attention_heads"`
	KeyHeads     uint32             `json:"num_key_value_heads"`
	Epsilon      float32            `json:"rms_norm_eps"`
	RopeBase     float32            `json:"rope_theta"`
	Begin        uint32             `json:"bos_token_id"`
	End          uint32             `json:"eos_token_id"`
	ChatTemplate string             `json:"chat_template"`
	Added        []struct{ ID int } `json:"added_tokens"`
	Model        struct {
		Vocab  map[string]int
		Merges []string
	}
}

// convert writes the checkpoint in dir as one GGUF file. llama.cpp's own converter needs
// Python and PyTorch, which the demo cannot count on.
func convert(dir, to string) error {
	var c checkpoint
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(text, &c)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	weights, err := os.Open(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return err
	}
	defer func() { _ = weights.Close() }()
	tensors, err := c.tensors(weights)
	if err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(writeGGUF(out, c.metadata(), tensors), out.Close())
}

func (c checkpoint) metadata() map[string]any {
	const normalToken, controlToken = 1, 3
	vocabulary, kinds := make([]string, len(c.Model.Vocab)), slices.Repeat([]int32{normalToken}, len(c.Model.Vocab))
	for token, id := range c.Model.Vocab {
		vocabulary[id] = token
	}
	for _, added := range c.Added {
		kinds[added.ID] = controlToken
	}
	return map[string]any{
		"general.architecture": "llama", "llama.context_length": c.Context, "llama.embedding_length": c.Width,
		"llama.block_count": c.Layers, "llama.feed_forward_length": c.FeedForward,
		"llama.attention.head_count": c.Heads, "llama.attention.head_count_kv": c.KeyHeads,
		"llama.attention.layer_norm_rms_epsilon": c.Epsilon, "llama.rope.freq_base": c.RopeBase,
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "smollm", "tokenizer.chat_template": c.ChatTemplate,
		"tokenizer.ggml.tokens": vocabulary, "tokenizer.ggml.token_type": kinds, "tokenizer.ggml.merges": c.Model.Merges,
		"tokenizer.ggml.bos_token_id": c.Begin, "tokenizer.ggml.eos_token_id": c.End,
	}
}

var tensorNames = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "lm_head", "output", "model.layers", "blk",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

// tensors reads the table at the start of a safetensors file.
func (c checkpoint) tensors(weights io.ReaderAt) (tensors []tensor, err error) {
	var size [8]byte
	if _, err := weights.ReadAt(size[:], 0); err != nil {
		return nil, err
	}
	tableSize := int64(binary.LittleEndian.Uint64(size[:]))
	var table map[string]struct {
		Dtype   string
		Shape   []uint64
		Offsets [2]int64 `json:"data_offsets"`
	}
	if err := json.NewDecoder(io.NewSectionReader(weights, 8, tableSize)).Decode(&table); err != nil {
		return nil, err
	}
	delete(table, "__metadata__")
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry := table[name]
		if entry.Dtype != "BF16" {
			return nil, fmt.Errorf("%s is %s, and only BF16 is converted", name, entry.Dtype)
		}
		tensors = append(tensors, tensor{name: tensorNames.Replace(name), shape: entry.Shape, read: func() ([]byte, error) {
			data := make([]byte, entry.Offsets[1]-entry.Offsets[0])
			_, err := weights.ReadAt(data, 8+tableSize+entry.Offsets[0])
			if strings.Contains(name, "q_proj") || strings.Contains(name, "k_proj") {
				data = interleave(data, len(data)/int(entry.Shape[0]), int(c.Width/c.Heads))
			}
			return data, err
		}})
	}
	return tensors, nil
}

// interleave reorders each head's rows from two halves into pairs, as llama.cpp rotates them.
func interleave(data []byte, rowBytes, headRows int) []byte {
	var out bytes.Buffer
	for head := range slices.Chunk(data, rowBytes*headRows) {
		for row := range headRows {
			from := row/2 + row%2*headRows/2
			out.Write(head[from*rowBytes:][:rowBytes])
		}
	}
	return out.Bytes()
}
