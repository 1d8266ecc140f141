package emoji

import "testing"

func TestOneEmojiOnEachPlatform(t *testing.T) {
	for written, want := range map[string][3]string{
		"👍🏿":                 {Up, "+1", "👍🏿"},
		"+1::skin-tone-4":    {Up, "+1", Up},
		":Heart:":            {"❤", "heart", "❤\ufe0f"},
		"❤\ufe0f":            {"❤", "heart", "❤\ufe0f"},
		":company_approved:": {"company_approved", "company_approved", ""},
		"🦉":                  {"🦉", "", "🦉"},
	} {
		if got := [3]string{Canonical(written), Name(written), Character(written)}; got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
