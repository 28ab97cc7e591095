// Package wire holds the rules about host names, HTTP fields, certificates and
// sockets that the public packages and the crawler must agree on.
package wire
