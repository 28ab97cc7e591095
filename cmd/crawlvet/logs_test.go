package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/faults"
	"github.com/crawlvet/crawlvet/internal/testkit/nginx"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

// sentHits are counted by the client, apart from any log.
type sentHits map[string]map[string]float64

// sendAsBots makes requests of every kind, as if through a proxy, and returns the fields that logs should give each bot.
func sendAsBots(t *testing.T, site string, count int) sentHits {
	agents := [][2]string{
		{"Googlebot", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
		{"GPTBot", `Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.2; "quoted" é`},
		{"", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"},
	}
	targets := []string{"robots.txt", "page.html", "page.html?q=\"é\"", "admin/a", "admin/b?c=%20", "gone"}
	random, sent, asked := rand.New(rand.NewPCG(1, 2)), sentHits{"Googlebot": {}, "GPTBot": {}, "": {}}, map[string]bool{}
	for range count {
		agent, target, isGoogles := agents[random.IntN(len(agents))], targets[random.IntN(len(targets))], random.IntN(4) > 0
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, site+target, nil)
		request.Header.Set("User-Agent", agent[1])
		request.Header.Set("X-Forwarded-For", map[bool]string{true: "66.249.66.1", false: "203.0.113.9"}[isGoogles])
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		size, _ := io.Copy(io.Discard, response.Body)
		response.Body.Close()
		claim := "unverified"
		if agent[0] == "Googlebot" {
			claim = map[bool]string{true: "verified", false: "fake"}[isGoogles]
		}
		counts := sent[agent[0]]
		counts["bytes"] += float64(size)
		for field, holds := range map[string]bool{
			"hits": true, claim: true, "urls": !asked[agent[0]+target],
			"forbidden":   claim != "fake" && strings.HasPrefix(target, "admin/"),
			"status_4xx":  claim != "fake" && response.StatusCode == http.StatusNotFound,
			"robots_hits": claim != "fake" && target == "robots.txt",
		} {
			if holds {
				counts[field]++
			}
		}
		asked[agent[0]+target] = true
	}
	delete(sent, "")
	return sent
}

func TestLogsOfARealNginx(t *testing.T) {
	testenv.Program(t, "nginx", "/usr/sbin/nginx")
	const requests = 600
	const own = `$msec|$http_x_forwarded_for|$status|$body_bytes_sent|$request_uri|$http_user_agent`
	formats := map[string]string{
		"main": `'$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$http_x_forwarded_for"'`,
		"json": `escape=json '{"time":"$time_iso8601","remote_addr":"$remote_addr","xff":"$http_x_forwarded_for","request_uri":"$request_uri","status":$status,"body_bytes_sent":$body_bytes_sent,"http_user_agent":"$http_user_agent"}'`,
		"own":  "'" + own + "'",
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"robots.txt": "User-agent: *\nDisallow: /admin/\n", "page.html": "<p>Hello", "google.txt": "66.249.66.0/27\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var directives []string
	for name, format := range formats {
		directives = append(directives, fmt.Sprintf("log_format %s %s; access_log %q %[1]s;", name, format, filepath.Join(dir, name)))
	}
	server, err := nginx.Start(t.Context(), t.TempDir(), dir, directives...)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	want := sendAsBots(t, server.URL, requests)
	for name := range formats {
		faults.Await(t, "the last line", func() bool {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			return strings.Count(string(text), "\n") == requests
		})
		args := []string{"logs", name, "--robots", "robots.txt", "--ranges", "Googlebot=google.txt", "--format", "jsonl"}
		if name == "own" {
			args = append(args, "--log-pattern", own)
		}
		got := sentHits{}
		for _, row := range run(t, dir, args...).expect(t, 1, "600 lines: 600 read").jsonRows(t) {
			bot := row["bot"].(string)
			got[bot] = map[string]float64{}
			for field := range want[bot] {
				got[bot][field] = row[field].(float64)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
	// With a site and no file, the site's own robots.txt judges.
	run(t, dir, "logs", "main", "--base", server.URL).expect(t, 1, "GPTBot, line 2 (Disallow: /admin/)", "today's file, "+server.URL+"robots.txt")
}
