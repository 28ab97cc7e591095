//go:build !scale

package robots_test

// effort multiplies the rounds of the property tests.
const effort = 1
