package main

import (
	"sync"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/weburl"
)

// networkFlags are the flags of every command that fetches.
type networkFlags struct {
	network app.Network
	secrets app.Secrets
	// access reads the files that the flags name, once.
	access func() (*app.Access, error)
}

func (n *networkFlags) register(cmd *cobra.Command) {
	n.network = app.NewNetwork()
	n.access = sync.OnceValues(func() (*app.Access, error) { return n.network.Access(n.secrets.WithEnvironment()) })
	registerOptions(cmd, &n.secrets)
	registerOptions(cmd, &n.network)
}

// options turns the flags into fetch options. named are the URLs that the user
// gave as arguments or as --base: only they get credentials or may be private.
func (n *networkFlags) options(named ...weburl.URL) (fetch.Options, error) {
	access, err := n.access()
	if err != nil {
		return fetch.Options{}, err
	}
	return access.For(named...), nil
}
