package plain

import "testing"

func TestWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:SECRET@a.test/x@y":               "https://a.test/x@y",
		"HTTP://me@b.test:SE@CRET@a.test:81":         "HTTP://a.test:81",
		"https://SECRET@a.test/":                     "https://a.test/",
		"http://me:SE/C#R?ET@a.test/":                "http://a.test/",
		"http://me:SE CRET@a.test/":                  "http://a.test/",
		`http:\\me:SECRET@a.test`:                    `http:\\a.test`,
		"//me:SECRET@a.test/":                        "//a.test/",
		"me:SECRET@a.test/":                          "a.test/",
		"see ftp://a:b@a.test/ and ftp://c:d@b.test": "see ftp://a.test/ and ftp://b.test",
		"https://a.test:81/@me":                      "",
		"https://[::1]/@me":                          "",
		"https://a.test/?to=https://me:x@b.test":     "",
		"/@me:x@y":                                   "",
		"mailto:me@a.test":                           "",
		"me@a.test":                                  "",
	} {
		if want == "" {
			want = text
		}
		if got := WithoutCredentials(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
