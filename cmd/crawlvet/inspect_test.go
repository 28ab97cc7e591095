package main

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
)

// consoleStandIn follows the published schema of the Search Console API. Every command
// that reaches it is given a key, so that the credentials library looks for none itself.
type consoleStandIn struct {
	t     *testing.T
	site  string
	flags string

	mu        sync.Mutex
	refusals  []string // for the next requests: a status and a reason
	quota     int      // inspections that are left
	inspected []string
}

const standInToken = "token-of-the-stand-in"

func startConsole(s *visitedSite) *consoleStandIn {
	c := &consoleStandIn{t: s.t, site: s.URL}
	server := httptest.NewServer(c)
	s.t.Cleanup(server.Close)
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		s.t.Fatal(err)
	}
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	account := fmt.Appendf(nil, `{"type":"service_account","client_email":"reader@project.example","private_key":%q,"token_uri":"%s/token"}`, key, server.URL)
	if err := os.WriteFile(filepath.Join(s.dir, "key.json"), account, 0o600); err != nil {
		s.t.Fatal(err)
	}
	c.flags = fmt.Sprintf(" --search-console %s --credentials key.json --search-console-api %s", s.URL, server.URL)
	return c
}

func (c *consoleStandIn) set(quota int, refusals ...string) (inspected string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	inspected = strings.Join(c.inspected, " ")
	c.quota, c.refusals, c.inspected = quota, refusals, nil
	return inspected
}

func refuse(w http.ResponseWriter, refusal string) {
	var status int
	var reason string
	_, _ = fmt.Sscan(refusal, &status, &reason)
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"code":%d,"message":"Refused.","errors":[{"domain":"global","reason":%q}]}}`, status, reason)
}

func (c *consoleStandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/token" {
		claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(r.FormValue("assertion"), ".")[1])
		if !bytes.Contains(claims, []byte(`"scope":"https://www.googleapis.com/auth/webmasters.readonly"`)) {
			c.t.Errorf("the scope is not read-only: %s", claims)
		}
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, standInToken)
		return
	}
	var asked struct {
		StartDate, EndDate, InspectionURL, SiteURL string
		Dimensions                                 []string
		RowLimit, StartRow                         int
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&asked); {
	case err != nil || r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer "+standInToken:
		refuse(w, "400 badRequest")
	case len(c.refusals) > 0:
		refuse(w, c.refusals[0])
		c.refusals = c.refusals[1:]
	case r.RequestURI == "/webmasters/v3/sites/"+url.QueryEscape(c.site+"/")+"/searchAnalytics/query" && asked.StartDate < asked.EndDate && asked.RowLimit <= 25_000:
		// A row to a page, and then a page that has no rows at all.
		if paths := []string{"/hidden", "/a", "/b"}; asked.StartRow < len(paths) {
			fmt.Fprintf(w, `{"rows":[{"keys":[%q],"clicks":%d,"impressions":900,"ctr":0.1,"position":2.5}]}`, c.site+paths[asked.StartRow], 30-10*asked.StartRow)
		} else {
			fmt.Fprint(w, `{"responseAggregationType":"byPage"}`)
		}
	case r.RequestURI != "/v1/urlInspection/index:inspect" || asked.SiteURL != c.site+"/":
		refuse(w, "404 notFound")
	case c.quota == 0:
		refuse(w, "429 rateLimitExceeded")
	default:
		path := strings.TrimPrefix(asked.InspectionURL, c.site)
		c.quota, c.inspected = c.quota-1, append(c.inspected, path)
		verdict, canonical := "PASS", asked.InspectionURL
		if path == "/b" {
			verdict, canonical = "NEUTRAL", c.site+"/a"
		}
		fmt.Fprintf(w, `{"inspectionResult":{"indexStatusResult":{"verdict":%q,"robotsTxtState":"ALLOWED","indexingState":"INDEXING_ALLOWED",
			"pageFetchState":"SUCCESSFUL","googleCanonical":%q,"lastCrawlTime":"2020-01-01T00:00:00Z"}}}`, verdict, canonical)
	}
}

func TestSearchConsole(t *testing.T) {
	s := crawlVisitedSite(t)
	c := startConsole(s)

	c.set(0, "429 rateLimitExceeded", "403 quotaExceeded", "503 backendError")
	s.run("traffic"+c.flags).expect(t, 0, "Stored: 60 clicks, from Search Console")
	c.set(0, "403 forbidden")
	s.run("traffic"+c.flags).expect(t, 2, "reader@project.example is one of its users")
	c.set(0, strings.Split(strings.Repeat(",403 quotaExceeded", 4), ",")[1:]...)
	s.run("traffic"+c.flags).expect(t, 3, "nothing was stored")
	s.run("traffic").expect(t, 0, "Stored: 60 clicks")

	c.set(2)
	s.run("inspect"+c.flags).expect(t, 3, "Left to ask: 2 pages")
	if asked := c.set(9); asked != "/hidden /a" {
		t.Errorf("the first day asked for %q", asked)
	}
	s.run("inspect"+c.flags).expect(t, 1, "differs on 2 of 4 pages", "Google has it indexed, but the crawl says: noindex", "Google chose another canonical")
	s.expectRows("inspect"+c.flags, "url traffic indexable google_verdict", nil, "/hidden 30 false PASS", "/a 20 true PASS", "/b 10 true NEUTRAL", "/ 0 true PASS")
	if asked := c.set(9); asked != "/b /" {
		t.Errorf("the later days asked for %q", asked)
	}
	if stored, _ := os.ReadFile(filepath.Join(s.dir, "s.db")); bytes.Contains(stored, []byte(standInToken)) || bytes.Contains(stored, []byte("PRIVATE KEY")) {
		t.Error("the store holds credentials")
	}

	address := s.db
	if !useCases.OnCluster(address) {
		address = filepath.Join(s.dir, filepath.Base(address))
	}
	db, err := useCases.OpenToImport(t.Context(), address)
	for n := 0; n < 1995 && err == nil; n++ {
		err = db.SaveInspection(t.Context(), s.URL+"/", store.Inspection{URL: fmt.Sprint(n), Asked: time.Now(), Answer: []byte("{}")})
	}
	if err != nil {
		t.Fatal(err)
	}
	db.Close()
	s.run("inspect --max-age 0"+c.flags).expect(t, 3, "1 asked now", "2000 pages a day")
}
