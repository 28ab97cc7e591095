package main

import (
	"context"
	"errors"
	"regexp"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// exitStatus is the process's exit code. A command that has already said
// everything returns one as its error, and nothing more is printed.
type exitStatus int

const (
	exitOK         exitStatus = 0
	exitFailed     exitStatus = 1 // done, and something failed the command's test
	exitUsage      exitStatus = 2 // bad usage or unusable input
	exitIncomplete exitStatus = 3
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// outcome is the error of a command that ran to its end.
func outcome(incomplete, failed bool) error {
	switch {
	case incomplete:
		return exitIncomplete
	case failed:
		return exitFailed
	}
	return nil
}

var siteCredentials = regexp.MustCompile(`(?i)\b((?:https?|ftp)://)[^/\s]*@`)

// errorText is safe to print, even where the error repeats a URL that was given to the wrong flag.
func errorText(err error) string {
	return plain.Lines(siteCredentials.ReplaceAllString(err.Error(), "$1"))
}

func exitStatusOf(err error) exitStatus {
	if err == nil {
		return exitOK
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	if _, ok := errors.AsType[app.IncompleteError](err); ok || errors.Is(err, context.Canceled) {
		return exitIncomplete
	}
	return exitUsage
}
