package accesslog

import "strings"

// These formats put fields of their own between the time and the request.

// isHAProxy knows "frontend backend/server 10/0/30/69/109 200 2750 …".
func isHAProxy(fields []string) bool {
	return len(fields) >= 5 && strings.Count(fields[2], "/") == 4 && strings.Trim(fields[2], "0123456789/+-") == ""
}

func (p *parser) readHAProxy(head, between string, fields []string, e *Entry) {
	head = strings.TrimSpace(head)
	client := head[strings.LastIndexByte(head, ' ')+1:]
	e.Client = client[:max(strings.LastIndexByte(client, ':'), 0)] // an IPv6 address has no brackets here
	e.Status, e.Bytes = statusOf(fields[3]), max(number(strings.TrimPrefix(fields[4], "+")), 0)
	if strings.HasSuffix(fields[0], "~") {
		e.Scheme = "https"
	}
	// The captured request headers are not named, and come in the order of the configuration.
	_, captured, _ := strings.Cut(between, "{")
	captured, _, _ = strings.Cut(captured, "}")
	for header := range strings.SplitSeq(captured, "|") {
		switch {
		case isAddressList(header) && withoutPort(header) == header:
			e.Forwarded = header
		case e.Host == "" && p.hosts.isHost(header):
			e.Host = header
		case p.isAgent(header, false) && !p.isAgent(e.Agent, false), e.Agent == "" && p.isAgent(header, true):
			e.Agent = header
		}
	}
}

// isLoadBalancer knows AWS's "name client:port target:port 0.000 0.001 0.000 200 200 34 366".
func isLoadBalancer(fields []string) bool {
	return len(fields) == 10 && isAddressList(withoutLastPort(fields[1])) && number(fields[8]) >= 0 && number(fields[9]) >= 0
}

func withoutLastPort(address string) string {
	return address[:max(strings.LastIndexByte(address, ':'), 0)]
}

func readLoadBalancer(fields []string, tail string, e *Entry) {
	e.Client, e.Status, e.Bytes = withoutLastPort(fields[1]), statusOf(fields[6]), number(fields[9])
	if agent, _, _ := cutWord(tail); agent.quoted {
		e.Agent = orEmpty(agent.text)
	}
}

// isS3 knows "client requester request-id REST.GET.OBJECT key".
func isS3(fields []string) bool {
	return len(fields) >= 5 && strings.Count(fields[3], ".") >= 2 && strings.Trim(fields[3], "ABCDEFGHIJKLMNOPQRSTUVWXYZ._3") == ""
}

func readS3(head string, fields []string, tail string, e *Entry) error {
	const status, size, agent, host = 0, 2, 7, 13
	var words [host + 1]string
	after := splitWords(words[:0], tail)
	if e.Target == "" {
		return ErrNoRequest // such as an object that expired
	}
	if len(after) <= agent {
		return errNotALine
	}
	e.Client, e.Status, e.Bytes, e.Agent = fields[0], statusOf(after[status]), max(number(after[size]), 0), orEmpty(after[agent])
	// A request may name the bucket in its path, which is then no part of the site's URL.
	head = strings.TrimSpace(head)
	bucket := head[strings.LastIndexByte(head, ' ')+1:]
	if path, found := strings.CutPrefix(e.Target, "/"+bucket+"/"); found && !strings.HasPrefix(fields[4], bucket+"/") {
		e.Target = "/" + path
	} else if len(after) > host {
		e.Host, e.HostIsServers = orEmpty(after[host]), true
	}
	return nil
}

// readEnvoySize takes "status flags received sent", which follows the request in a line that starts with its time.
func readEnvoySize(tail string, e *Entry) {
	var words [4]string
	if fields := splitWords(words[:0], tail); len(fields) == 4 && number(fields[1]) < 0 && number(fields[2]) >= 0 {
		e.Bytes = max(number(fields[3]), 0)
	}
}
