package watch

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/app"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestTrafficWeighsAlerts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.once()
		clicks := app.Console{Stdin: strings.NewReader("Top pages,Clicks\n/,60\n/offer,30\n/shop/2,10\n/old-404,0\n")}
		if _, err := (app.App{}).ImportTraffic(w.Context(), clicks, w.site.Location, app.Lists{Input: []string{"-"}}); err != nil {
			w.Fatal(err)
		}
		w.once()
		w.server.Set("/offer", noindex(pageOf("/offer")))
		w.mentions(w.once("indexability-lost")[0], "30 clicks (30.0% of all) at risk")
		w.server.Set("/robots.txt", Text(openRules, "Disallow: /shop/1", "Disallow: /shop/2"))
		if alert := w.once("robots-changed")[0]; alert.URLs[0] != "http://shop.test/shop/2" || alert.TrafficAtRisk == nil || *alert.TrafficAtRisk != 0.1 {
			w.Errorf("%+v", alert)
		}
	})
}
