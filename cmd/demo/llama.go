package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// startLocalModel serves a small model on loopback, and returns its address and the function that stops it.
func startLocalModel(ctx context.Context) (address string, stop func(), err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", nil, err
	}
	cache = filepath.Join(cache, "aiserve")
	log.Printf("no key and no model server were found, so llama.cpp will run a small model here; downloads are kept in %s", cache)
	tools, err := llamaTools(ctx, filepath.Join(cache, "llama.cpp"))
	if err != nil {
		return "", nil, err
	}
	hub := hub{address: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), cache: filepath.Join(cache, "models")}
	file, err := hub.model(ctx, func(from, to string) error {
		output, err := exec.CommandContext(ctx, filepath.Join(tools, "llama-quantize"), from, to, "Q8_0").CombinedOutput()
		if err != nil {
			return fmt.Errorf("llama-quantize: %w\n%s", err, output)
		}
		return nil
	})
	if err != nil {
		return "", nil, err
	}
	return serve(ctx, filepath.Join(tools, "llama-server"), file, filepath.Join(cache, "llama-server.log"))
}

// llamaTools returns the folder of llama.cpp's programs, installing them under prefix if need be.
func llamaTools(ctx context.Context, prefix string) (string, error) {
	own := filepath.Join(prefix, "bin")
	for _, candidate := range []string{"llama-server", filepath.Join(own, "llama-server")} {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Dir(path), nil
		}
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err == nil {
			log.Printf("installing llama.cpp from conda-forge with %s (about 250 MB)", installer)
			return own, attached(ctx, installer, "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", "llama.cpp=*=cpu*").Run()
		}
	}
	return "", errors.New(`llama-server is not installed: get it with "brew install llama.cpp" or "winget install llama.cpp", ` +
		"or install micromamba or conda and this command will fetch it")
}

func serve(ctx context.Context, program, model, logPath string) (address string, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	host, port, _ := net.SplitHostPort(free.Addr().String()) // a listener's address always has both
	logFile, err := os.Create(logPath)
	if err = errors.Join(err, free.Close()); err != nil {
		return "", nil, err
	}
	defer func() { _ = logFile.Close() }()

	ctx, cancel := context.WithCancel(ctx)
	server := exec.CommandContext(ctx, program, "-m", model, "--host", host, "--port", port, "-c", "4096", "-np", "1", "-n", "600")
	server.Stdout, server.Stderr = logFile, logFile
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Run() // it ends by being killed, and says in its log if it ends sooner
	}()
	stop = func() {
		cancel()
		<-ended
		log.Printf("llama-server has stopped. To go on with this model, start it in another terminal, and aiserve will find it:\n\t\"%s\" -m \"%s\" -c 4096", program, model)
	}
	address = "http://" + net.JoinHostPort(host, port)
	log.Printf("starting llama-server at %s with %s", address, filepath.Base(model))
	for !healthy(address) {
		select {
		case <-ended:
			cancel()
			return "", nil, fmt.Errorf("llama-server did not start: see %s", logPath)
		case <-time.After(200 * time.Millisecond):
		}
	}
	return address + "/v1", stop, nil
}

func healthy(address string) bool {
	response, err := (&http.Client{Timeout: time.Second}).Get(address + "/health")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
