package accesslog

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

const samples = "../../../testdata/logs"

// describe gives a line for each entry that is no comment.
func describe(text, format string, show func(*Entry) string) (string, error) {
	var lines []string
	r := Reader{Start: func(string) error { return nil }, LeftOut: func(name string) { lines = append(lines, "left out "+name) }}
	r.Entry = func(e *Entry) error {
		switch {
		case e.Err == nil:
			lines = append(lines, show(e))
		case errors.Is(e.Err, ErrNoRequest):
			lines = append(lines, "skipped")
		case !errors.Is(e.Err, ErrComment):
			lines = append(lines, fmt.Sprint("invalid ", e.Number))
		}
		return nil
	}
	var err error
	if r.Pattern, err = ParsePattern(format); err != nil {
		return "", err
	}
	err = r.Read("log", strings.NewReader(text))
	return strings.Join(lines, "\n"), err
}

func target(e *Entry) string { return e.Target }

func TestEveryFormatGivesTheSameHits(t *testing.T) {
	const want = `2026-01-02T10:00:01Z 66.249.66.1 GET /robots.txt 200 64 Googlebot
2026-01-02T10:00:02Z 66.249.66.1 GET /admin/users?page=2&a=b 200 512 Googlebot
2026-01-03T11:30:00Z 2001:db8::7 GET /shop/%E3%83%84 404 153 Firefox`
	withNoHost := " combined.log nginx-main.log syslog.log docker.log traefik.log "
	files, _ := filepath.Glob(samples + "/*.log")
	if len(files) < 18 {
		t.Fatalf("found only %q", files)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		got, err := describe(string(text), "", func(e *Entry) string {
			if hasHost := !strings.Contains(withNoHost, " "+filepath.Base(file)); hasHost != (e.Host != "") || hasHost && e.Origin("") != "https://example.com" {
				t.Errorf("%s: the origin is %q", file, e.Origin(""))
			}
			address, _ := ParseAddress(e.Client)
			if e.Forwarded != "" {
				address, _ = ParseAddress(strings.Split(e.Forwarded, ",")[0])
			}
			agent := map[string]string{
				"Mozilla/5.0 (compatible; Googlebot/2.1;":  "Googlebot",
				"Mozilla/5.0 (X11; Linux x86_64; rv:140.0": "Firefox",
			}[strings.TrimSpace(fmt.Sprintf("%.40s", e.Agent))]
			return fmt.Sprint(e.Time.Format(time.RFC3339), " ", address, " ", e.Method, " ", e.Target, " ", e.Status, " ", e.Bytes, " ", agent)
		})
		if got != want || err != nil {
			t.Errorf("%s: %v\n%s", file, err, got)
		}
	}
}

const (
	stamp   = "[02/Jan/2026:10:00:00 +0000]"
	request = stamp + ` "GET /a HTTP/1.1" 200 5`
	usual   = "192.0.2.1 - - " + request + ` "-" "Bot/1"`
)

func allFields(e *Entry) string {
	return strings.Join([]string{e.Time.Format(time.TimeOnly), e.Client, e.Forwarded, e.Host, e.Target, fmt.Sprint(e.Status, " ", e.Bytes), e.Agent}, "|")
}

func TestAddedFields(t *testing.T) {
	for line, want := range map[string]string{
		"192.0.2.1 - john.de " + request:                                                             "192.0.2.1|||/a|200 5|",
		"192.0.2.1 a.test - " + request + ` "Bot/1"`:                                                 "192.0.2.1||a.test|/a|200 5|Bot/1",
		"crawl.a.com - - " + request + ` "-" "Bot"`:                                                  "crawl.a.com|||/a|200 5|Bot",
		"192.0.2.1, 10.0.0.1 - - " + request + ` "a.com" "-"`:                                        "|192.0.2.1,10.0.0.1||/a|200 5|",
		`10.0.0.1 - [192.0.2.1] - - ` + request + ` "-" "Bot/1"`:                                     "10.0.0.1|[192.0.2.1]||/a|200 5|Bot/1",
		`"192.0.2.1, 10.0.0.2" 10.0.0.1 - - ` + request + ` "-" "Bot/1"`:                             "10.0.0.1|192.0.2.1, 10.0.0.2||/a|200 5|Bot/1",
		`10.0.0.1 - - ` + request + ` 0.003 "192.0.2.1" "https://b.test" "B/1"`:                      "10.0.0.1|192.0.2.1||/a|200 5|B/1",
		"web-1  | " + usual + " 10.0.0.9:80 TLSv1.3":                                                 "192.0.2.1|||/a|200 5|Bot/1",
		usual + ` xff=198.51.100.1, 10.0.0.1 host="a.test"`:                                          "192.0.2.1|198.51.100.1,10.0.0.1|a.test|/a|200 5|Bot/1",
		strings.Replace(usual, "/a", `/a"b`, 1):                                                      `192.0.2.1|||/a"b|200 5|Bot/1`,
		`[2026-01-02T10:00:00.000Z] "GET /a HTTP/2" 200 - 0 5 2 - "192.0.2.1" "Bot/1" "id" "a.test"`: "|192.0.2.1|a.test|/a|200 5|Bot/1",
		"\x00\x00" + usual: "192.0.2.1|||/a|200 5|Bot/1",
		`192.0.2.1 - - [2026-01-02T12:00:00+02:00] "a.test" 301 "GET /\"b\xE9 c HTTP/1.1" - "-" "A \"B\""`: `192.0.2.1||a.test|/%22b%E9 c|301 0|A \"B\"`,
		`2026-01-02T10:00:00Z 192.0.2.1 "GET http://me:x@a.test HTTP/1.1" 200 5 "-" "-"`:                   "192.0.2.1||a.test|/|200 5|",
		`{"time":"02/Jan/2026:10:00:00 +0000","ip":"192.0.2.1","request":"GET /\xE9 HTTP/1.1"}`:            "192.0.2.1|||/%E9|0 0|",
	} {
		if got, err := describe(line, "", allFields); got != "10:00:00|"+want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant 10:00:00|%s", line, got, err, want)
		}
	}
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	log := strings.Join([]string{
		usual, "", "# rotated",
		"192.0.2.1 - - " + stamp + ` "\x16\x03\x01" 400 5 "-" "-"`,
		"192.0.2.1 - - " + stamp + ` "OPTIONS * HTTP/1.0" 200 5 "-" "-"`,
		usual[:len(usual)-3], usual[:50], strings.Repeat("x", 3*textfile.MaxLine),
		strings.Repeat("\x00", 3*textfile.MaxLine) + usual, strings.Replace(usual, "02/Jan", "32/Jan", 1), usual,
		"192.0.2.1 " + stamp + ` GET https "/a" 200 "-" "Bot/1"`,
	}, "\r\n")
	if got, err := describe(log, "", target); got != "/a\nskipped\nskipped\ninvalid 6\ninvalid 7\ninvalid 8\n/a\ninvalid 10\n/a\ninvalid 12" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ format, line, want string }{
		{`$time_iso8601|$status|$remote_addr|$host$request_uri|$http_user_agent`, "2026-01-02T10:00:00Z|200|::1|a.test/a?b|Bot/1", "::1||a.test|/a?b|200 0|Bot/1"},
		{"log_format x escape=none '$time_local $http_x_forwarded_for '\n  '$request ${status}s $uri';", "02/Jan/2026:11:00:00 +0100 ::1, ::2 GET /a HTTP/2 200s /b", "|::1, ::2||/a|200 0|"},
		{`$msec $uri$is_args$args "$http_user_agent" $bytes_sent`, `1767348000.123 /a?b=%20 "A \" B" 7`, `|||/a?b=%20|0 7|A \" B`},
		{`LogFormat "%v %{c}a %t %m %U%q %>s %b \"%{User-Agent}i\"" own`, "a.test ::1 " + stamp + ` GET /a?b 200 - "Bot"`, "::1||a.test|/a?b|200 0|Bot"},
		{`%{%d.%m.%Y %T}t %h\t%U\t%q`, "02.01.2026 10:00:00 ::1\t/100%?\t?b", "::1|||/100%25%3F?b|0 0|"},
		{`$remote_addr $status`, "", "error: names no URL"},
		{`$remote_addr$status $request`, "", "error: nothing separates $remote_addr from $status"},
		{`$status $request`, usual, "error: do not fit --log-pattern"},
	} {
		got, err := describe(c.line, c.format, allFields)
		if cause, fails := strings.CutPrefix(c.want, "error: "); fails && (err == nil || !strings.Contains(err.Error(), cause)) || !fails && got != "10:00:00|"+c.want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.format, got, err, c.want)
		}
	}
}

func packed[W io.WriteCloser](text string, open func(io.Writer) (W, error)) string {
	var out bytes.Buffer
	w, _ := open(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestCompressedFilesAndArchives(t *testing.T) {
	gzipped := func(text string) string {
		return packed(text, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriter(w), nil })
	}
	var zipFile, tarFile bytes.Buffer
	zipper, tarrer := zip.NewWriter(&zipFile), tar.NewWriter(&tarFile)
	for _, file := range [][2]string{{"access.log", usual}, {"error.log", "2026/01/02 10:00:00 [error] no"}, {"access.log.2.gz", gzipped(usual)}} {
		w, _ := zipper.Create(file[0])
		_ = tarrer.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(io.MultiWriter(w, tarrer), file[1])
	}
	zipper.Close()
	tarrer.Close()
	bzipped, err := os.ReadFile(samples + "/combined.log.1.bz2")
	if err != nil {
		t.Fatal(err)
	}
	const ofArchive = "/a\nleft out log > error.log\n/a"
	for name, c := range map[string][2]string{
		"joined gzip": {gzipped(usual+"\n") + gzipped(usual), "/a\n/a"},
		"zstd":        {packed(usual, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }), "/a"},
		"xz":          {packed(usual, xz.NewWriter), "/a"},
		"bzip2":       {string(bzipped), "/robots.txt\n/admin/users?page=2&a=b\n/shop/%E3%83%84"},
		"zip":         {zipFile.String(), ofArchive},
		"tar.gz":      {gzipped(tarFile.String()), ofArchive},
		"empty":       {gzipped(""), ""},
	} {
		if got, err := describe(c[0], "", target); got != c[1] || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	long := gzipped(strings.Repeat(usual+"\n", 5000))
	for text, cause := range map[string]string{long[:len(long)-20]: "cut short", "https://example.com/\n": "--log-pattern"} {
		if _, err := describe(text, "", target); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob(samples + "/*.log")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(string(text), "")
	}
	f.Add(usual, `%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"`)
	f.Add(usual, `$http_x_forwarded_for - - [$time_local] "$request" ${status} $x`)
	f.Fuzz(func(t *testing.T, text, format string) {
		pattern, _ := ParsePattern(format)
		lines := 0
		_ = ReadLines(textfile.NewLines(strings.NewReader(text)), pattern, func(e *Entry) error {
			if lines++; e.Number != lines || e.Err == nil && (!strings.HasPrefix(e.Target, "/") || e.Bytes < 0 || e.Status < 0 || e.Status > 999) {
				t.Errorf("line %d gives %+v", lines, e)
			}
			return nil
		})
	})
}
