package testserver

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

// Answer gives a status, a body, and headers written as "Name: value".
func Answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Add(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // a client may hang up
	}
}

// Text gives a plain-text file of these lines.
func Text(lines ...string) http.HandlerFunc {
	return Answer(http.StatusOK, strings.Join(lines, "\n")+"\n", "Content-Type: text/plain")
}

// HTML gives a page.
func HTML(body string, headers ...string) http.HandlerFunc {
	return Answer(http.StatusOK, body, append(headers, "Content-Type: text/html")...)
}

// Links gives a page of links.
func Links(hrefs ...string) http.HandlerFunc {
	var body strings.Builder
	for _, href := range hrefs {
		fmt.Fprintf(&body, "<a href=\"%s\">link</a>\n", href)
	}
	return HTML(body.String())
}

// Redirect gives a 301.
func Redirect(to string) http.HandlerFunc {
	return Answer(http.StatusMovedPermanently, "", "Location: "+to)
}

// InTurn uses each handler once, and the last from then on.
func InTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// HangUp closes the connection with no answer.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
