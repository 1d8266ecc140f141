package redact

import "testing"

func TestHide(t *testing.T) {
	secrets := New([]string{"sk-abc123", "sk-abc123-longer", `p@ss "w/rd`, "postgres", "2024", "correcthorsebattery"})
	for text, want := range map[string]string{
		"key sk-abc123, then sk-abc123-longer": "key [secret], then [secret]",
		`"p@ss \"w/rd" or p%40ss+%22w%2Frd`:    `"[secret]" or [secret]`,
		"correcthorsebattery":                  "[secret]",
		"postgres has been down since 2024":    "postgres has been down since 2024",
	} {
		if got := secrets.Hide(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
