package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// The default is made for code, is small enough for any laptop, and comes ready to run. Some
// mirrors of the hub do not carry it, so the fallback is a general model that has to be converted.
// Both are under the Apache 2.0 licence.
const (
	defaultRepository  = "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF"
	defaultFile        = "qwen2.5-coder-1.5b-instruct-q4_k_m.gguf"
	fallbackRepository = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
	fallbackFile       = "smollm2-1.7b-instruct-q8_0.gguf"
)

var errUnavailable = errors.New("the hub does not serve it")

type hub struct{ address, cache string }

// model returns the path of a model that llama.cpp can load, downloading one if the cache has none.
func (h hub) model(ctx context.Context, quantize func(from, to string) error) (string, error) {
	preferred, fallback := filepath.Join(h.cache, defaultFile), filepath.Join(h.cache, fallbackFile)
	for _, path := range []string{preferred, fallback} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	if err := os.MkdirAll(h.cache, 0o755); err != nil {
		return "", err
	}
	// Work is done in a scratch folder, so that a file in the cache is always whole.
	scratch, err := os.MkdirTemp(h.cache, "download-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	log.Printf("downloading %s (1.1 GB) from %s", defaultRepository, h.address)
	if err = h.download(ctx, defaultRepository, defaultFile, scratch); err == nil {
		return preferred, os.Rename(filepath.Join(scratch, defaultFile), preferred)
	} else if !errors.Is(err, errUnavailable) {
		return "", err
	}
	log.Printf("%v; downloading %s (3.4 GB) instead", err, fallbackRepository)
	for _, name := range []string{"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"} {
		if err := h.download(ctx, fallbackRepository, name, scratch); err != nil {
			return "", err
		}
	}
	log.Print("converting it for llama.cpp")
	full, small := filepath.Join(scratch, "full.gguf"), filepath.Join(scratch, fallbackFile)
	if err := convert(scratch, full); err != nil {
		return "", err
	}
	if err := quantize(full, small); err != nil {
		return "", err
	}
	return fallback, os.Rename(small, fallback)
}

func (h hub) download(ctx context.Context, repository, name, dir string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/%s/resolve/main/%s", h.address, repository, name), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %w (%s)", name, errUnavailable, response.Status)
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(file, &progress{reported: time.Now()}), response.Body)
	return errors.Join(err, file.Close())
}

// progress shows that a long download is alive.
type progress struct {
	bytes    int64
	reported time.Time
}

func (p *progress) Write(data []byte) (int, error) {
	if p.bytes += int64(len(data)); time.Since(p.reported) > 10*time.Second {
		p.reported = time.Now()
		log.Printf("%d MB so far", p.bytes/1e6)
	}
	return len(data), nil
}
