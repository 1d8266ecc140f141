// Package redact takes known secrets out of text. It is the last line of
// defence: a library or a server may quote a secret in its own errors.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Mark stands where a secret stood.
const Mark = "[secret]"

// Secrets are texts that must not be shown. The zero value holds none.
type Secrets struct{ replacer *strings.Replacer }

// New returns the given secrets, each also as a URL or a quotation has it.
func New(secrets []string) Secrets {
	var forms []string
	for _, secret := range secrets {
		if quoted := strconv.Quote(secret); !isOrdinary(secret) {
			forms = append(forms, secret, quoted[1:len(quoted)-1], url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	if forms == nil {
		return Secrets{}
	}
	// One secret may start another, and the replacer takes the first that fits.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, form := range slices.Compact(forms) {
		pairs = append(pairs, form, Mark)
	}
	return Secrets{strings.NewReplacer(pairs...)}
}

// isOrdinary reports whether a secret could be a word or a figure of ordinary
// text. Hiding "postgres" wherever it stands would garble that text, and so
// give the password away.
func isOrdinary(secret string) bool {
	all := func(kind func(rune) bool) bool { return strings.TrimFunc(secret, kind) == "" }
	return len(secret) < 6 || len(secret) < 12 && (all(unicode.IsLetter) || all(unicode.IsDigit))
}

// Hide returns text without the secrets.
func (s Secrets) Hide(text string) string {
	if s.replacer == nil {
		return text
	}
	return s.replacer.Replace(text)
}
