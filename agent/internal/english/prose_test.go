package english

import "testing"

func TestShortenCountsCharactersAndNotBytes(t *testing.T) {
	for text, want := range map[string]string{"Oslo": "Oslo", "Bergen": "Berg…", "東京都": "東京都", "東京都港区": "東京都港…"} {
		if got := Shorten(text, 4); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
