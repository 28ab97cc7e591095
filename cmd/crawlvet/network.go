package main

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

// Secrets may come from the environment, which other users cannot list.
const (
	userVariable   = "CRAWLVET_USER"
	headerVariable = "CRAWLVET_HEADER"
	proxyVariable  = "CRAWLVET_PROXY"
)

// networkFlags are the flags of every command that fetches. No error of theirs
// repeats a value that may be a secret.
type networkFlags struct {
	headers      []string
	user         string
	cookies      bool
	proxy        string
	resolve      []string
	ca           string
	trusted      wire.Trust
	allowPrivate bool
	timeout      time.Duration
}

// registerSecrets adds the flags whose values are never stored.
func (n *networkFlags) registerSecrets(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&n.headers, "header", nil, "send `'NAME: VALUE'` to the origins you name; repeats (or $"+headerVariable+", one a line)")
	f.StringVar(&n.user, "user", "", "basic authentication as `NAME:PASSWORD`, for the origins you name (or $"+userVariable+")")
	f.StringVar(&n.proxy, "proxy", "", "send requests through the http, https or socks5 proxy at `URL` (or $"+proxyVariable+")")
}

func (n *networkFlags) register(cmd *cobra.Command) {
	n.registerSecrets(cmd)
	f := cmd.Flags()
	f.BoolVar(&n.cookies, "cookies", false, "keep the cookies that sites set, in memory")
	f.StringArrayVar(&n.resolve, "resolve", nil, "connect to another address, as `HOST:PORT:ADDR`; repeats")
	f.StringVar(&n.ca, "ca", "", "also trust the certificate authorities in this PEM `FILE`")
	f.BoolVar(&n.trusted.Insecure, "insecure", false, "accept any TLS certificate")
	f.BoolVar(&n.allowPrivate, "allow-private", false, "reach private and loopback addresses for hosts that you did not name")
	f.DurationVar(&n.timeout, "timeout", fetch.DefaultTimeout, "time limit for each request")
}

// options turns the flags into fetch options. named are the URLs that the user
// gave as arguments or as --base: only they get credentials or may be private.
func (n *networkFlags) options(named ...weburl.URL) (fetch.Options, error) {
	opts := fetch.Options{Timeout: n.timeout, Cookies: n.cookies, AllowPrivate: n.allowPrivate}
	for _, u := range named {
		opts.HeaderOrigins = append(opts.HeaderOrigins, u.Origin())
		opts.PrivateHosts = append(opts.PrivateHosts, u.Hostname())
	}
	if n.timeout <= 0 {
		return opts, errors.New("--timeout must be more than zero")
	}
	var headerErr, proxyErr, routeErr, tlsErr error
	opts.Header, headerErr = n.header()
	opts.Proxy, proxyErr = n.proxyURL()
	opts.Resolve, routeErr = n.routes()
	opts.TLS, tlsErr = n.tlsConfig()
	return opts, errors.Join(headerErr, proxyErr, routeErr, tlsErr)
}

// base is options, made into a transport.
func (n *networkFlags) base(named ...weburl.URL) (*fetch.Base, error) {
	opts, err := n.options(named...)
	if err != nil {
		return nil, err
	}
	return fetch.NewBase(opts)
}

func (n *networkFlags) header() (http.Header, error) {
	header := http.Header{}
	lines := slices.Concat(n.headers, slices.Collect(strings.Lines(os.Getenv(headerVariable))))
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return nil, fmt.Errorf("--header number %d has no colon: write it as 'Name: value'", i+1)
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if user := cmp.Or(n.user, os.Getenv(userVariable)); user != "" {
		if !strings.Contains(user, ":") {
			return nil, errors.New("--user has no colon: write it as NAME:PASSWORD")
		}
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user)))
	}
	return header, nil
}

func (n *networkFlags) proxyURL() (*url.URL, error) {
	text := cmp.Or(n.proxy, os.Getenv(proxyVariable))
	if text == "" {
		return nil, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	proxy, err := url.Parse(text)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("--proxy is not an http, https or socks5 URL")
	}
	if len(n.resolve) > 0 {
		return nil, errors.New("--resolve cannot work with --proxy, because the proxy resolves the names")
	}
	return proxy, nil
}

func (n *networkFlags) routes() ([]fetch.Route, error) {
	var routes []fetch.Route
	for _, text := range n.resolve {
		host, rest, _ := strings.Cut(text, ":")
		portText, addrText, _ := strings.Cut(rest, ":")
		site, hostErr := weburl.Parse("http://" + host)
		port, portErr := strconv.ParseUint(portText, 10, 16)
		addr, addrErr := netip.ParseAddr(strings.Trim(addrText, "[]"))
		if cmp.Or(hostErr, portErr, addrErr) != nil {
			return nil, fmt.Errorf("--resolve %q: write it as HOST:PORT:ADDR, such as example.com:443:192.0.2.1", text)
		}
		routes = append(routes, fetch.Route{Host: site.Hostname(), Port: uint16(port), Addr: addr})
	}
	return routes, nil
}

func (n *networkFlags) tlsConfig() (*tls.Config, error) {
	if n.ca != "" && n.trusted.Authorities == nil {
		pem, err := os.ReadFile(n.ca)
		if err != nil {
			return nil, fmt.Errorf("--ca: %w", err)
		}
		if err := n.trusted.AddPEM(pem); err != nil {
			return nil, fmt.Errorf("--ca: %s %w", n.ca, err)
		}
	}
	return n.trusted.Config()
}
