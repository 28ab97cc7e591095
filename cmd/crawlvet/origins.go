package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/lookahead"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
)

// What check and survey share, as the commands that ask many origins for one file each.

// originFlags bound the load of such a command.
type originFlags struct {
	parallel       int
	ratePerAddress float64
}

func (o *originFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&o.parallel, "parallel", lookahead.DefaultParallel, "fetch from at most `N` origins at a time")
	cmd.Flags().Float64Var(&o.ratePerAddress, "rate-per-address", fetch.DefaultRatePerAddress, "at most `N` requests a second for all hosts at one address")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if o.parallel < 1 {
			return fmt.Errorf("--parallel %d: it must be at least 1", o.parallel)
		}
		return app.Pace{Conns: 1, RatePerAddress: o.ratePerAddress}.Validate()
	}
}

func (o *originFlags) transport(opts fetch.Options) (*origins.Transport, error) {
	transport, err := origins.NewTransport(opts)
	if err == nil && o.ratePerAddress > 0 {
		transport.SetRatePerAddress(o.ratePerAddress)
	}
	return transport, err
}

// fetchStatus is the progress line. With a backlog it says why the run is slow, within 80 columns.
func fetchStatus(p origins.Progress, elapsed time.Duration) string {
	switch b := p.Backlog; {
	case b != nil && b.Slowed:
		return fmt.Sprintf("%s done; %v more: slowed to %.3g a second, as %s refused requests", plain.Number(p.Done), b.Left.Round(time.Second), b.PerSecond, b.Address)
	case b != nil:
		return fmt.Sprintf("%s done; %v more: sites share %s (--rate-per-address %.4g)", plain.Number(p.Done), b.Left.Round(time.Second), b.Address, b.PerSecond)
	case p.Done+p.Waiting == 0:
		return ""
	}
	return fmt.Sprintf("robots.txt: %s done (%s a second), waiting for %s, %s",
		plain.Count(p.Done, "request"), plain.Number(int(float64(p.Done)/elapsed.Seconds())), plain.Number(p.Waiting), elapsed.Round(time.Second))
}
