// Package app holds the use cases, so that the command, the library and the web
// page do each job in the same way. It prints nothing.
package app
