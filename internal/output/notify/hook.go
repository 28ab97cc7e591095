package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/store"
)

// hook is a webhook: ours, or Slack's.
type hook struct {
	label, address string
	isSlack        bool
}

func (h hook) Label() string { return h.label }

func (h hook) Server() *url.URL {
	u, _ := url.Parse(h.address) // hooksAt parsed it
	return &url.URL{Scheme: u.Scheme, Host: u.Host}
}

// A redirect would turn the POST into a GET, whose 200 would pass for acceptance.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (h hook) Send(ctx context.Context, alert store.Alert) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address, bytes.NewReader(h.body(alert)))
	if err != nil {
		return withoutAddress(err)
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {fetch.DefaultUserAgent}, "Idempotency-Key": {alert.ID}}
	resp, err := client.Do(req)
	if err != nil {
		return withoutAddress(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return nil
	}
	// The body is left unread, since an error page often repeats the path.
	seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31)
	return &Refusal{
		Answer:      strings.TrimSpace(fmt.Sprint(resp.StatusCode, " ", http.StatusText(resp.StatusCode))),
		RetryAfter:  time.Duration(seconds) * time.Second,
		OfThisAlert: slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, resp.StatusCode),
	}
}

func (h hook) body(alert store.Alert) []byte {
	body, _ := json.Marshal(alert) // plain data
	if h.isSlack {
		body, _ = json.Marshal(slackMessageOf(alert))
	}
	return body
}

// withoutAddress keeps the cause. Some services have the secret in the host's name.
func withoutAddress(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host was not found: " + lookup.Err)
	}
	if fetch.IsBadCertificate(err) {
		return errors.New("its certificate is not trusted")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
