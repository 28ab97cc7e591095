package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/robots"
)

// Bot is an agent whose hits are followed. A Scanner has one for each token.
type Bot struct {
	robots.Agent

	file  *robots.File // the last that a hit was judged by
	rules *robots.Rules
}

// MayIgnoreRules reports whether the operator itself says that robots.txt does not bind the bot.
func (b *Bot) MayIgnoreRules() bool {
	return b.Obeys == robots.ObeysMayNot || b.Obeys == robots.ObeysMostlyNot || b.Obeys == robots.ObeysNever
}

func (b *Bot) rulesIn(file *robots.File) *robots.Rules {
	if b.file != file {
		b.file, b.rules = file, file.For(b.Agent)
	}
	return b.rules
}

// agent is what a User-Agent header stands for. The zero agent is a person's browser.
type agent struct {
	bot      *Bot
	unwanted bool   // a bot of the catalogue that Config.Bots leaves out
	unlisted string // the name of a program that is not in the catalogue
	isAbsent bool
}

// agents remembers headers, since a log repeats a few thousand and each takes microseconds to read.
type agents struct {
	wanted   []robots.Agent
	bots     map[string]*Bot
	byHeader map[string]agent
	size     int
}

const rememberedBytes = 16 << 20

func newAgents(wanted []robots.Agent) agents {
	return agents{wanted: wanted, bots: map[string]*Bot{}, byHeader: map[string]agent{}}
}

func (a *agents) of(header string) agent {
	found, seen := a.byHeader[header]
	if seen {
		return found
	}
	if a.size += len(header) + 100; a.size > rememberedBytes {
		clear(a.byHeader)
		a.size = 0
	}
	header = strings.Clone(header)
	found = a.identify(header)
	a.byHeader[header] = found
	return found
}

func (a *agents) identify(header string) agent {
	if header == "" {
		return agent{isAbsent: true}
	}
	named := robots.LookupAgent(header)
	i := slices.IndexFunc(a.wanted, func(w robots.Agent) bool {
		return w.Token == named.Token || !w.Known && accesslog.NamesAgent(header, w.Token)
	})
	switch {
	case i >= 0:
		named = a.wanted[i]
	case named.Known && a.wanted != nil:
		return agent{unwanted: true}
	case !named.Known:
		return agent{unlisted: programName(header, named.Token)}
	}
	if a.bots[named.Token] == nil {
		a.bots[named.Token] = &Bot{Agent: named}
	}
	return agent{bot: a.bots[named.Token]}
}

// programName gives "" for a browser.
func programName(header, token string) string {
	_, isAddress := accesslog.ParseAddress(token)
	switch {
	case token == "Mozilla" && strings.Contains(header, "HeadlessChrome"):
		return "HeadlessChrome"
	case token == "Mozilla", token == "Opera", strings.HasPrefix(strings.ToUpper(token), "CUBOT"): // a make of phone
		return ""
	case isAddress || token == "":
		return "(no name)"
	}
	return fmt.Sprintf("%.60s", addressInName.ReplaceAllString(token, "(address)"))
}

// addressInName is an e-mail, IPv4 or IPv6 address.
var addressInName = regexp.MustCompile(`\S+@\S+|\d{1,3}([._-]\d{1,3}){3}|[[:xdigit:]]*(:[[:xdigit:]]*){2,}`)
