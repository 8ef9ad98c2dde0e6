package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/support/fsutil"
)

const (
	catalogueFile     = "catalogue.txt"
	maxCatalogueBytes = 64 << 20
	refreshTimeout    = 2 * time.Minute
)

// Catalogue returns the one that was last refreshed, or else the one that is built in.
func (f *Finder) Catalogue() preset.Catalogue {
	if f.Dir == "" {
		return preset.Catalogue{}
	}
	refreshed, _ := os.ReadFile(filepath.Join(f.Dir, catalogueFile)) // Most users have none.
	return preset.NewCatalogue(string(refreshed))
}

// Refresh renews the catalogue from a file or an address, by default that of models.dev, and
// counts its models. After a failure the catalogue is as it was.
func (f *Finder) Refresh(ctx context.Context, source string) (count int, err error) {
	source = cmp.Or(source, preset.ModelsDev)
	var text string
	data, err := readSource(ctx, source)
	if err == nil {
		text, count, err = preset.FromModelsDev(data, time.Now())
	}
	if err == nil {
		err = fsutil.ReplacePrivate(filepath.Join(f.Dir, catalogueFile), []byte(text))
	}
	if err != nil {
		return 0, fmt.Errorf("the catalogue was not refreshed from %s: %w", source, err)
	}
	f.Forget()
	return count, nil
}

func readSource(ctx context.Context, source string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	body, err := openSource(ctx, source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	data, err := io.ReadAll(io.LimitReader(body, maxCatalogueBytes+1))
	if len(data) > maxCatalogueBytes {
		return nil, fmt.Errorf("it is larger than %d MB", maxCatalogueBytes>>20)
	}
	return data, err
}

func openSource(ctx context.Context, source string) (io.ReadCloser, error) {
	if !strings.HasPrefix(source, "https://") && !strings.HasPrefix(source, "http://") {
		return os.Open(source)
	}
	response, err := model.Server{BaseURL: source}.Send(ctx, source, nil)
	if refusal, ok := errors.AsType[*model.ServerError](err); ok {
		return nil, fmt.Errorf("it answered with the status %d", refusal.Status)
	} else if err != nil {
		return nil, fmt.Errorf("%w (you can also fetch it in another way, and name the file)", err)
	}
	return response.Body, nil
}
