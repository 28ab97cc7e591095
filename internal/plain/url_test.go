package plain

import "testing"

func TestURLDecodesOnlyWhatCanBeRead(t *testing.T) {
	for prepared, want := range map[string]string{
		"/%E7%AE%A1%E7%90%86/a%20b%2F?q=%C3%A9":   "/管理/a%20b%2F?q=é",
		"/%D6%D0/%e7%ae%a1/50%/%E2%80%AE/%C2%A0%": "/%D6%D0/%e7%ae%a1/50%/%E2%80%AE/%C2%A0%",
	} {
		if got := URL(prepared); got != want {
			t.Errorf("URL(%q) = %q, want %q", prepared, got, want)
		}
	}
}
