// Command with runs a command beside a throwaway PostgreSQL, on which tests then keep their stores.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: with COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(name string, args []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C ends the command, and then we clean up
	server, err := testpg.Launch()
	if err != nil {
		return err
	}
	defer server.Close()
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), server.Environment()), os.Stdout, os.Stderr
	return cmd.Run()
}
