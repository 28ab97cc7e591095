//go:build scale

package robots_test

const effort = 40
