package searchconsole

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

func TestProperties(t *testing.T) {
	for text, want := range map[string]Property{
		"example.com": "sc-domain:example.com", "sc-domain:Example.com": "sc-domain:example.com", "example.com/shop": "", "": "",
		"https://example.com": "https://example.com/", "https://example.com/Shop": "https://example.com/Shop/",
	} {
		if got, err := ParseProperty(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%q is %q, %v", text, got, err)
		}
	}
	const domain = Property("sc-domain:example.com")
	if !domain.Covers("http://www.example.com/a") || domain.Covers("https://myexample.com/") || Property("https://example.com/").Covers("http://example.com/") {
		t.Error("a property covers the wrong URLs")
	}
}

func TestAPeriodThatIsCutIsReadDayByDay(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			StartDate, EndDate string
			RowLimit, StartRow int
		}
		_ = json.NewDecoder(r.Body).Decode(&asked)
		total := rowsADay
		if asked.StartDate == asked.EndDate {
			total = 2
		}
		var answer struct{ Rows []pageClicks }
		for range min(asked.RowLimit, total-asked.StartRow) {
			answer.Rows = append(answer.Rows, pageClicks{[]string{"https://example.com/"}, 1})
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	defer server.Close()
	c := &Client{Config: Config{Root: server.URL, HTTP: server.Client(), Property: "sc-domain:example.com"}, tokens: oauth2.StaticTokenSource(&oauth2.Token{})}
	period, sum := LatestDays(3, time.Date(2026, 3, 10, 5, 0, 0, 0, time.UTC)), 0.0
	err := c.Clicks(t.Context(), period, func(_ string, clicks float64) { sum += clicks })
	if err != nil || sum != 6 || period.String() != "2026-03-04 to 2026-03-06" {
		t.Errorf("%v clicks from %v: %v", sum, period, err)
	}
}
