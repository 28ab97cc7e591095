// Package realsites has only tests. They hold the audit to software that we did not
// write: what it says of a stock site is true, and each planted fault gives one finding.
package realsites
