package notify_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/http"
	"net/mail"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/crawlvet/crawlvet/internal/output/notify"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/receivers"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

const siteText = "<!channel> @here <http://x.test|click> &amp;\r\nBcc: other@x.test\r\n.\r\né"

var alert = store.Alert{
	ID: "id1", Site: "https://a.test", Kind: store.RobotsChanged, Severity: "error", Summary: siteText, At: time.Unix(1e9, 0).UTC(),
	Details: []string{siteText, strings.Repeat("<é", 4000)}, URLs: []string{"https://a.test/x"}, URLCount: 3,
}

func only(t *testing.T, addresses notify.Addresses) notify.Receiver {
	t.Helper()
	all, err := addresses.Receivers()
	if err != nil || len(all) != 1 {
		t.Fatalf("%v, %v", all, err)
	}
	return all[0]
}

func send(t *testing.T, addresses notify.Addresses) {
	t.Helper()
	if err := only(t, addresses).Send(t.Context(), alert); err != nil {
		t.Fatal(err)
	}
}

func TestAWebhookGetsTheAlertAsItIs(t *testing.T) {
	hook := receivers.Webhook(t)
	send(t, notify.Addresses{Webhooks: []string{hook.Address}})
	var fields map[string]any
	if err := json.Unmarshal([]byte(hook.Accepted()[0]), &fields); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"id": "id1", "site": "https://a.test", "kind": "robots-changed", "severity": "error", "summary": siteText, "at": "2001-09-09T01:46:40Z"} {
		if fields[name] != want {
			t.Errorf("%s is %q", name, fields[name])
		}
	}
}

func TestSiteTextMentionsNobodyInSlack(t *testing.T) {
	hook := receivers.Webhook(t)
	send(t, notify.Addresses{Slack: []string{hook.Address}})
	var message struct {
		Text   string
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	if err := json.Unmarshal([]byte(hook.Accepted()[0]), &message); err != nil || len(message.Blocks) != 3 {
		t.Fatalf("%+v, %v", message, err)
	}
	texts := []string{message.Text}
	for _, block := range message.Blocks {
		if texts = append(texts, block.Text.Text); block.Text.Type != "plain_text" {
			t.Errorf("a block of %s", block.Text.Type)
		}
	}
	for _, text := range texts {
		if strings.ContainsAny(text, "<>") || strings.Contains(text, "@here") || text == "" || utf8.RuneCountInString(text) > 3000 {
			t.Errorf("%q", text)
		}
	}
	if !strings.Contains(message.Text, "&lt;!channel&gt;") || !strings.Contains(message.Text, "&amp;amp;") {
		t.Errorf("%q", message.Text)
	}
}

func TestSiteTextAddsNoHeaderToAMail(t *testing.T) {
	server := receivers.Mail(t, "bot@a.test", "p/w")
	send(t, notify.Addresses{Emails: []string{"SEO <seo@a.test>"}, SMTP: server.Address})
	message, err := mail.ReadMessage(strings.NewReader(server.Accepted()[0]))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"Bcc": "", "To": "<seo@a.test>", "From": "<bot@a.test>", "Message-ID": "<id1@crawlvet.invalid>", "Auto-Submitted": "auto-generated"} {
		if got := message.Header.Get(name); got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	body, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
	if subject != notify.Headline(alert) || !strings.Contains(string(body), "https://a.test/x\nand 2 more URLs") {
		t.Errorf("%q\n%s", subject, body)
	}
}

func TestAFailureNamesItsCauseAndNoSecret(t *testing.T) {
	hook, server := receivers.Webhook(t), receivers.Mail(t, "me", "hunter2")
	moved := Start(t, Routes{"/hunter2": Redirect("/elsewhere"), "/elsewhere": Text("ok"), "/hunter2/busy": Answer(http.StatusTooManyRequests, "/hunter2", "Retry-After: 30")})
	expect := func(addresses notify.Addresses, want string) (pause time.Duration) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), notify.Timeout)
		if strings.Contains(want, "in time") {
			cancel()
			ctx, cancel = context.WithTimeout(t.Context(), 100*time.Millisecond)
		}
		defer cancel()
		err := only(t, addresses).Send(ctx, alert)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v, want %s", err, want)
		}
		if refusal, ok := errors.AsType[*notify.Refusal](err); ok {
			return refusal.RetryAfter
		}
		return 0
	}
	expect(notify.Addresses{Webhooks: []string{moved.URL + "/hunter2"}}, "301")
	if pause := expect(notify.Addresses{Slack: []string{moved.URL + "/hunter2/busy"}}, "429"); pause != 30*time.Second {
		t.Errorf("a pause of %v", pause)
	}
	mailTo := func(address string) notify.Addresses {
		return notify.Addresses{Emails: []string{"a@a.test"}, SMTP: address}
	}
	expect(mailTo(strings.Replace(server.Address, "hunter2", "hunter2x", 1)), "535")
	expect(mailTo(strings.Replace(server.Address, "smtp:", "smtps:", 1)), "tls")
	for mood, want := range map[receivers.Mood][2]string{receivers.Refusing: {"503", "it answered 451"}, receivers.Hanging: {"in time", "in time"}} {
		hook.Set(mood)
		server.Set(mood)
		expect(notify.Addresses{Webhooks: []string{hook.Address + "/hunter2"}}, want[0])
		expect(mailTo(server.Address), want[1])
	}
}

func TestAURLIsShownOnce(t *testing.T) {
	lost := store.Alert{Details: []string{"https://a.test/x: noindex"}, URLs: []string{"https://a.test/x", "https://a.test/"}, URLCount: 2}
	if got := strings.Join(notify.Evidence(lost), "|"); got != "https://a.test/x: noindex|https://a.test/" {
		t.Error(got)
	}
}

func TestBadAddressesAreRefusedUnrepeated(t *testing.T) {
	to := []string{"a@a.test"}
	for want, addresses := range map[string]notify.Addresses{
		"--webhook number 2 is not":     {Webhooks: []string{"https://a.test", "a.test/hunter2"}},
		"--email needs a mail server":   {Emails: to},
		"percent-encode":                {Emails: to, SMTP: "smtp://me:hunter2/x@a.test"},
		"--smtp is written as":          {Emails: to, SMTP: "imap://me:hunter2@a.test"},
		"--email \"a@a.test\\nBcc: b\"": {Emails: []string{"a@a.test\nBcc: b"}, SMTP: "a.test"},
		"--email-from":                  {Emails: to, SMTP: "a.test", From: "me"},
	} {
		if _, err := addresses.Receivers(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v, want %s", err, want)
		}
	}
}
