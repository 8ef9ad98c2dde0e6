package main

import (
	"errors"
	"log"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aiserve/rpc/serve"
)

func (p *program) serveCommand() *cobra.Command {
	var address string
	service := serve.HTTP{Patience: 30 * time.Second}
	command := &cobra.Command{
		Use: "serve", Short: "Offer the assistant to scripts as JSON-RPC, on standard input and output or over HTTP",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"aiserve/chat","params":{"text":"what is this?"}}' | aiserve serve
  aiserve serve --http 7878`,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			service.Server = &serve.Server{Assistant: p.assistant, Root: root}
			if !command.Flag("http").Changed {
				service.Lines(command.Context(), os.Stdin, os.Stdout)
				return nil
			}
			listener, err := p.listen(&service, address)
			if err != nil {
				return err
			}
			return service.Serve(command.Context(), listener)
		},
	}
	command.Flags().StringVar(&address, "http", "", "listen on this `port` of 127.0.0.1, or on another loopback HOST:PORT (0 picks a free port)")
	command.Flags().IntVar(&service.MaxTurns, "max-turns", 256, "over HTTP, refuse a turn while this `many` are running")
	return command
}

func (p *program) listen(service *serve.HTTP, address string) (net.Listener, error) {
	address, err := serve.Loopback(address)
	if err != nil {
		return nil, err
	} else if service.MaxTurns < 1 {
		return nil, errors.New("--max-turns must be 1 or more")
	}
	token, place, err := serve.Token(p.assistant.Sources())
	if err != nil {
		return nil, err
	}
	service.Token = token
	listener, err := net.Listen("tcp", address)
	if err == nil {
		log.Printf("serving %s at http://%s/rpc, with the token in %s", service.Root, listener.Addr(), place)
	}
	return listener, err
}
