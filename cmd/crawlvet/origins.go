package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/lookahead"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
)

// What check and survey share, as the commands that ask many origins for one file each.

func registerParallel(cmd *cobra.Command, parallel *int) {
	cmd.Flags().IntVar(parallel, "parallel", lookahead.DefaultParallel, "fetch from at most `N` origins at a time")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *parallel < 1 {
			return fmt.Errorf("--parallel %d: it must be at least 1", *parallel)
		}
		return nil
	}
}

func fetchStatus(transport *origins.Transport, elapsed time.Duration) string {
	done, waiting := transport.Progress()
	if done+waiting == 0 {
		return ""
	}
	return fmt.Sprintf("robots.txt: %s done (%s a second), waiting for %s, %s",
		plain.Count(done, "request"), plain.Number(int(float64(done)/elapsed.Seconds())), plain.Number(waiting), elapsed.Round(time.Second))
}
