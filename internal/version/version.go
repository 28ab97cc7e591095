// Package version names this release.
package version

// Number is sent in the User-Agent header and printed by "crawlvet version".
const Number = "0.2.0"
