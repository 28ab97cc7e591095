package urllist

import (
	"errors"

	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// Reasons for skipping a line of a log.
const (
	ofOtherAgents = "of other agents"
	withNoAgent   = "with no User-Agent"
	withNoRequest = "with no request for a URL"
)

func (l *list) readLog(source *textfile.Lines) error {
	l.stats.countsIn("requests")
	l.note("an access log: URLs from the requests, a hit for each line")
	return accesslog.ReadLines(source, l.pattern, func(entry *accesslog.Entry) error {
		switch {
		case errors.Is(entry.Err, accesslog.ErrComment):
		case errors.Is(entry.Err, accesslog.ErrNoRequest):
			l.stats.skip(withNoRequest, 1)
		case entry.Err != nil:
			return l.addInvalid(entry.Number, "", entry.Err) // the line may hold a visitor's address
		case l.Bot != "" && entry.Agent == "":
			l.stats.skip(withNoAgent, 1)
		case l.Bot != "" && !accesslog.NamesAgent(entry.Agent, l.Bot):
			l.stats.skip(ofOtherAgents, 1)
		default:
			return l.addHit(entry)
		}
		return nil
	})
}

func (l *list) addHit(entry *accesslog.Entry) error {
	if l.SkipLine != nil {
		if reason := l.SkipLine(entry); reason != "" {
			l.stats.skip(reason, 1)
			return nil
		}
	}
	l.row = Row{Text: entry.Target, Source: l.source, Number: entry.Number, Weight: 1, Weighted: true, FromLog: true}
	if entry.Host != "" && (l.Base.IsZero() || !entry.HostIsServers) {
		l.row.Text = entry.Origin(l.Base.Scheme()) + entry.Target
		l.prepare(&l.row)
	} else {
		l.preparePath(&l.row)
	}
	return l.deliver()
}
