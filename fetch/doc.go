// Package fetch makes any HTTP client polite. Its [Transport] reads each
// origin's robots.txt, never sends a request that the file forbids, paces each
// host, and keeps links from reaching private addresses.
//
//	polite, err := fetch.New(fetch.Config{Agent: "mybot"})
//	client := &http.Client{Transport: polite}
//
// For a colly collector:
//
//	collector.WithTransport(polite)
//	collector.SetRequestTimeout(0) // colly's 10 s would count the wait for the host's turn
//
// # What most programs need
//
//   - [New] makes a [Transport] from a [Config].
//   - [Limits] bound the load that a server gets.
//   - [Options] hold the time-out, credentials, proxy and private hosts.
//   - [BlockedError], [DeferredError] and [RefusedError] say why a request was not sent.
//
// All Transports and crawls of a process share each host's pace, so two of them
// do not double its load. One whose Options replace Dial or LookupIP is on a
// network of its own, and shares nothing.
//
// # For a scheduler of your own
//
// [Base], [Pacer], [Gate], [Pass] and [Pace] are the parts of a Transport, for a
// program that turns to another host where a Transport would wait.
package fetch
