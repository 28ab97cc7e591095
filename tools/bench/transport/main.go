// Command transport fetches one URL again and again, by turns through plain
// net/http, the same with a time-out, and the polite transport, and prints the rates.
//
//	transport URL
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/crawlvet/crawlvet/fetch"
)

const (
	connections     = 16
	requestsPerTurn = 100 // on each connection
	turns           = 10
)

func main() {
	polite, err := fetch.New(fetch.Config{
		Limits:  fetch.Limits{Rate: fetch.Unlimited, Conns: connections},
		Options: fetch.Options{PrivateHosts: []string{"127.0.0.1"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	clients := [...]*http.Client{
		{Transport: &http.Transport{MaxIdleConnsPerHost: connections}},
		{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: time.Minute},
		{Transport: polite},
	}
	var spent [len(clients)]time.Duration
	for turn := range 1 + turns {
		for i, client := range clients {
			start := time.Now()
			if err := fetchMany(client, os.Args[1]); err != nil {
				log.Fatal(err)
			}
			if turn > 0 { // the first opens the connections and reads robots.txt
				spent[i] += time.Since(start)
			}
		}
	}
	const requests = turns * connections * requestsPerTurn
	rates := struct{ Plain, Timeout, Polite float64 }{
		requests / spent[0].Seconds(), requests / spent[1].Seconds(), requests / spent[2].Seconds(),
	}
	if err := json.NewEncoder(os.Stdout).Encode(rates); err != nil {
		log.Fatal(err)
	}
}

func fetchMany(client *http.Client, url string) error {
	var group errgroup.Group
	for range connections {
		group.Go(func() error {
			for range requestsPerTurn {
				resp, err := client.Get(url)
				if err != nil {
					return err
				}
				_, err = io.Copy(io.Discard, resp.Body)
				resp.Body.Close()
				if err != nil {
					return err
				}
				if resp.StatusCode != http.StatusOK {
					return fmt.Errorf("%s: %s", url, resp.Status)
				}
			}
			return nil
		})
	}
	return group.Wait()
}
