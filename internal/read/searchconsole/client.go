// Package searchconsole reads Google's Search Console API: the clicks of a site's
// pages, and what Google's index holds of one URL. It can change nothing there.
package searchconsole

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

const (
	googleRoot    = "https://searchconsole.googleapis.com"
	readOnlyScope = "https://www.googleapis.com/auth/webmasters.readonly"
)

// ErrQuota is wrapped by the error for a quota that waiting a minute did not restore.
var ErrQuota = errors.New("the quota of Search Console is used up")

// Config says how to reach the API.
type Config struct {
	Property Property
	// KeyFile is a service account's key. If it is empty, the application default credentials are used.
	KeyFile string
	// Root replaces Google's address.
	Root string
	HTTP *http.Client
	// Waiting, if set, is told of each pause after a refusal.
	Waiting func(status int, pause time.Duration)
}

// Client asks about one property, a request at a time. Its credentials stay in memory.
type Client struct {
	Config
	tokens  oauth2.TokenSource
	account struct {
		Email        string `json:"client_email"`
		QuotaProject string `json:"quota_project_id"`
	}
	lastSent time.Time
}

// New finds the credentials. The client works for as long as ctx lasts.
func New(ctx context.Context, config Config) (*Client, error) {
	credentials, err := findCredentials(context.WithValue(ctx, oauth2.HTTPClient, config.HTTP), config.KeyFile)
	if err != nil {
		return nil, err
	}
	config.Root = strings.TrimSuffix(cmp.Or(config.Root, googleRoot), "/")
	c := &Client{Config: config, tokens: credentials.TokenSource}
	_ = json.Unmarshal(credentials.JSON, &c.account) // those of a machine on Google Cloud have none
	return c, nil
}

func findCredentials(ctx context.Context, keyFile string) (*google.Credentials, error) {
	if keyFile == "" {
		credentials, err := google.FindDefaultCredentials(ctx, readOnlyScope)
		if err != nil {
			return nil, fmt.Errorf("no credentials for Google: give a service account's key with --credentials (%w)", err)
		}
		return credentials, nil
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		// The name is not repeated, since it may be the key itself, pasted in its place.
		return nil, fmt.Errorf("the file of --credentials: %w", errors.Unwrap(err))
	}
	credentials, err := google.CredentialsFromJSONWithType(ctx, key, google.ServiceAccount, readOnlyScope)
	if err != nil {
		return nil, fmt.Errorf("%s is not the JSON key of a service account: %w", keyFile, err)
	}
	return credentials, nil
}

// refusal is an answer other than 200.
type refusal struct {
	code       int
	retryAfter string
	Body       struct {
		Message, Status string
		Errors          []struct{ Reason string }
	} `json:"error"`
}

func (r *refusal) isQuota() bool {
	return r.code == http.StatusTooManyRequests || r.Body.Status == "RESOURCE_EXHAUSTED" ||
		slices.ContainsFunc(r.Body.Errors, func(e struct{ Reason string }) bool {
			return e.Reason == "quotaExceeded" || strings.HasSuffix(e.Reason, "LimitExceeded")
		})
}

// post sends a request no sooner than gap after the last, and tries again after a refusal that may pass.
func (c *Client) post(ctx context.Context, path string, gap time.Duration, request, answer any) error {
	// Together these outlast a quota for the minute.
	pauses := []time.Duration{2 * time.Second, 15 * time.Second, 45 * time.Second}
	const longestPause = 2 * time.Minute
	for pause := time.Duration(0); ; pauses = pauses[1:] {
		select {
		case <-time.After(max(pause, time.Until(c.lastSent.Add(gap)))):
		case <-ctx.Done():
			return ctx.Err()
		}
		refused, err := c.send(ctx, path, request, answer)
		if refused == nil {
			return err
		}
		if len(pauses) == 0 || !refused.isQuota() && refused.code < 500 {
			return c.explain(refused)
		}
		pause = pauses[0]
		if seconds, err := strconv.ParseUint(refused.retryAfter, 10, 31); err == nil {
			pause = time.Duration(seconds) * time.Second
		}
		if pause > longestPause {
			return c.explain(refused)
		}
		if c.Waiting != nil {
			c.Waiting(refused.code, pause)
		}
	}
}

func (c *Client) send(ctx context.Context, path string, request, answer any) (*refusal, error) {
	token, err := c.tokens.Token()
	if err != nil {
		return nil, fmt.Errorf("cannot sign in to Google: %w", err)
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Root+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	token.SetAuthHeader(req)
	req.Header.Set("Content-Type", "application/json")
	if c.account.QuotaProject != "" {
		req.Header.Set("X-Goog-User-Project", c.account.QuotaProject)
	}
	c.lastSent = time.Now()
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	decoder := json.NewDecoder(resp.Body)
	if resp.StatusCode != http.StatusOK {
		refused := &refusal{code: resp.StatusCode, retryAfter: resp.Header.Get("Retry-After")}
		_ = decoder.Decode(refused) // a proxy's refusal is no JSON, and its status says enough
		return refused, nil
	}
	if err := decoder.Decode(answer); err != nil {
		return nil, fmt.Errorf("the answer of Search Console cannot be read: %w", err)
	}
	return nil, nil
}

func (c *Client) explain(r *refusal) error {
	said := fmt.Sprintf("%d %.300s", r.code, cmp.Or(r.Body.Message, http.StatusText(r.code)))
	switch {
	case r.isQuota():
		return fmt.Errorf("%w (%s)", ErrQuota, said)
	case r.code == http.StatusForbidden:
		return fmt.Errorf("no access to %s (%s). Check that the property is spelled as in Search Console, that %s is one of its users, and that the API is enabled",
			c.Property, said, cmp.Or(c.account.Email, "your account"))
	}
	return fmt.Errorf("the Search Console API answered %s", said)
}
