package main

import "github.com/crawlvet/crawlvet/internal/testkit/nginx"

func (b *bench) serve(root string) (*nginx.Server, error) { return nginx.Start(b.ctx, b.dir, root) }

// takeServed returns how often each path was answered with 200 or 304 since the last call.
func takeServed(server *nginx.Server) (map[string]int, error) {
	hits, err := server.TakeLog()
	served := make(map[string]int)
	for _, hit := range hits {
		if hit.Status == "200" || hit.Status == "304" {
			served[hit.Path]++
		}
	}
	return served, err
}
