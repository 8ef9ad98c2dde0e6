package main

import "github.com/spf13/cobra"

func (p *program) jobCommands() []*cobra.Command {
	return []*cobra.Command{p.trustCommand()}
}
