package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
)

func TestAStaleChangeStoresNothing(t *testing.T) {
	h := newHistory(t)
	change := store.WatchChange{Watch: store.Watch{State: []byte(`{"a":1}`)}, Alerts: []store.Alert{{ID: "one"}}, Receivers: []string{"slack", "webhook"}}
	h.must(h.db.CommitWatch(t.Context(), "a", change))
	if err := h.db.CommitWatch(t.Context(), "a", change); !errors.Is(err, store.ErrStale) {
		t.Fatalf("the same revision again: %v", err)
	}
	h.must(h.db.Accepted(t.Context(), "a", "slack", 1))
	for receiver, want := range map[string]int{"slack": 0, "webhook": 1} {
		if unsent, err := h.db.Outbox(t.Context(), "a", receiver); err != nil || len(unsent) != want {
			t.Errorf("%s: %v, %v", receiver, unsent, err)
		}
	}
	alerts, err := h.db.Alerts(t.Context(), "a", 10)
	if err != nil || len(alerts) != 1 || alerts[0].ID != "one" || alerts[0].Unsent != 1 {
		t.Errorf("%+v, %v", alerts, err)
	}
	if watch, err := h.db.Watch(t.Context(), "a"); err != nil || watch.Revision != 1 || string(watch.State) != `{"a":1}` {
		t.Errorf("%+v, %v", watch, err)
	}
}

func TestTheFileInForce(t *testing.T) {
	const origin = "https://a.test"
	h := newHistory(t)
	hour := func(n int) time.Time { return time.Unix(int64(n)*3600, 0) }
	var change store.WatchChange
	for n := 1; n <= 110; n++ {
		change.Versions = append(change.Versions, store.RobotsVersion{
			Origin: origin, Number: n, FirstSeen: hour(n), LastSeen: hour(n), Status: 200, Body: fmt.Append(nil, n), Reworded: n > 3,
		})
	}
	change.Versions[2].Failure = "503"
	h.must(h.db.CommitWatch(t.Context(), "", change))
	history, err := h.db.RobotsHistory(t.Context(), "", origin)
	if err != nil || len(history) != 103 {
		t.Fatalf("%d versions, want 3 and the last 100 rewordings: %v", len(history), err)
	}
	for at, want := range map[int]string{0: "", 1: "1", 3: "2", 50: "50", 999: "110"} {
		if version, found := history.At(hour(at)); string(version.Body) != want || found != (want != "") {
			t.Errorf("hour %d: %q, want %q", at, version.Body, want)
		}
	}
}

func TestASharedFileIsFreeOnceItsLastUserHasLeft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.db")
	shared := store.ShareFile(path)
	first, firstErr := shared.Open(t.Context())
	second, secondErr := shared.OpenToCrawl(t.Context())
	if err := errors.Join(firstErr, secondErr); err != nil {
		t.Fatal(err)
	}
	first.Close()
	if _, err := second.Watch(t.Context(), ""); err != nil {
		t.Errorf("after the first user has left: %v", err)
	}
	second.Close()
	other, err := store.OpenFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	other.Close()
}
