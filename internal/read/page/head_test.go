package page

import "testing"

func TestWhatLeavesTheHeadOpen(t *testing.T) {
	for markup, staysOpen := range map[string]bool{
		"<noframes><p>Your browser has no frames</p></noframes>": true,
		"<basefont size=3><bgsound src=a.mid>":                   true,
		"</p></head>":                                            true,
		"<noembed></noembed>":                                    false,
		"<input type=hidden>":                                    false,
	} {
		links := new(Scanner).Scan(nil, []byte("<head>"+markup+`<link rel=canonical href="https://a.test/">`)).Links
		if len(links) != 1 || (links[0].Flags&Ignored == 0) != staysOpen {
			t.Errorf("%s: %+v", markup, links)
		}
	}
}
