package weburl

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// checkPaths reports whether the fast path answered.
func checkPaths(t *testing.T, base URL, ref string) bool {
	t.Helper()
	want, err := base.resolveStandard(ref)
	got, answered := base.resolvePlain(ref)
	if answered && (err != nil || got != want) {
		t.Fatalf("%q on %q: fast path gives %#v, the standard %#v, %v", ref, base, got, want, err)
	}
	if err == nil && len(want.text) <= MaxLength {
		if again, err := Parse(want.String()); again != want {
			t.Fatalf("%q on %q gives %q, which parses to %q, %v", ref, base, want, again, err)
		}
		if again, err := FromNetURL(want.NetURL()); again != want {
			t.Fatalf("%q comes back from net/url as %q, %v", want, again, err)
		}
	}
	return answered
}

func TestFastPathAgreesWithStandard(t *testing.T) {
	bases := []URL{{}, mustParse(t, "http://a.test"), mustParse(t, "https://a.test:8/b//c/d.html?q=/x"), mustParse(t, "ftp://a.test/b/"), mustParse(t, "http://é.test")}
	starts := []string{"", "", "/", "../", "//", "https://", "http://a.test", "https://a.test/", "http://127.0.0.1", "http://xn--9ca.test", "ftp://a.test/"}
	pieces := strings.Split("a|b.c|Z|0|1|80|443|0x|xn--|-|_|/|/|/|.|..|../|./|%|%2e|%2E|%c3|%A9|%4|?|#|:|@|\\| |\t|\x00|'|\"|`|{|<|^|[|~|é|ツ|\xe9|\x7f", "|")
	random := rand.New(rand.NewPCG(1, 2))
	const rounds = 40000
	answered := 0
	for range rounds {
		ref := starts[random.IntN(len(starts))]
		for range random.IntN(7) {
			ref += pieces[random.IntN(len(pieces))]
		}
		if checkPaths(t, bases[random.IntN(len(bases))], ref) {
			answered++
		}
	}
	if answered < rounds/4 {
		t.Errorf("the fast path answered only %d of %d", answered, rounds)
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("https://a.test/b/c?d", "../e%2f?f#g")
	f.Add("", "http://127.0.0.1:8080/ツ")
	f.Fuzz(func(t *testing.T, rawBase, ref string) {
		base, _ := Parse(rawBase)
		checkPaths(t, base, ref)
	})
}

func TestAllocations(t *testing.T) {
	base := mustParse(t, "https://a.test/b/c")
	for ref, want := range map[string]float64{"http://127.0.0.1:81/a.html?b=%20#c": 0, "#top": 0, "../d.html": 1, "/ツ": 1} {
		if got := testing.AllocsPerRun(10, func() { _, _ = base.Resolve(ref) }); got != want {
			t.Errorf("%q: %v allocations, want %v", ref, got, want)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	base := mustParse(b, "https://www.example.com/library/os.html")
	for name, ref := range map[string]string{
		"absolute": "https://www.example.com/shop/shoes/item-1234.html?colour=red",
		"relative": "../reference/datamodel.html#objects",
		"standard": "HTTPS://www.example.com/shop/./shoes/item-1234.html",
		"longest":  "HTTPS://www.example.com/" + strings.Repeat("a%", MaxLength/2-20),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = base.Resolve(ref)
			}
		})
	}
}
