//go:build scale

package robots_test

import "testing"

const effort = 15

func TestPropertiesAtScale(t *testing.T) {
	t.Run("index", TestIndexAgreesWithANaiveMatcher)
	t.Run("diff", TestDiffAgreesWithBruteForce)
	t.Run("dead rules", TestDeadRulesAgreeWithBruteForce)
	t.Run("access", TestAccessAgreesWithBruteForce)
	t.Run("fix", TestFixKeepsRealVerdicts)
}
