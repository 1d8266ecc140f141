package values

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"footnote/sql/internal/names"
)

// A Tally counts how many of a column's values look sensitive. It keeps none of them.
type Tally struct {
	// byPath has the counts for each key of JSON values, and "" for the others.
	byPath map[string]*counts
}

type counts struct{ all, sure, cards int }

// The bounds of what is read of one column.
const maxPaths, maxDepth, maxText = 1000, 8, 200

// Add counts a value, as an engine returns it.
func (t *Tally) Add(value any) { t.add("", "", value, 0) }

// IsSensitive reports whether enough of the values, or of those at one JSON key,
// are email addresses, or phone, card, bank or national numbers.
func (t *Tally) IsSensitive() bool {
	for _, c := range t.byPath {
		// One long number in ten passes for a card's by chance.
		if c.sure > 0 && 4*c.sure >= c.all || 4*c.cards > 3*c.all {
			return true
		}
	}
	return false
}

func (t *Tally) add(path, key string, value any, depth int) {
	if depth > maxDepth {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		for name, inner := range v {
			t.count(path+" keys", "", name)
			t.add(path+"."+name, name, inner, depth+1)
		}
	case []any:
		for _, inner := range v {
			t.add(path, key, inner, depth+1)
		}
	case json.RawMessage:
		t.add(path, key, string(v), depth)
	case json.Number:
		t.count(path, key, string(v))
	case int64:
		t.count(path, key, strconv.FormatInt(v, 10))
	case string:
		v = strings.TrimSpace(v)
		if document, ok := decode(v); ok {
			t.add(path, key, document, depth+1)
		} else {
			t.count(path, key, v)
		}
	}
}

func decode(text string) (document any, ok bool) {
	if text == "" || !strings.ContainsAny(text[:1], `{["`) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return document, decoder.Decode(&document) == nil && !decoder.More()
}

func (t *Tally) count(path, key, text string) {
	if text == "" {
		return
	}
	if t.byPath == nil {
		t.byPath = map[string]*counts{}
	}
	if t.byPath[path] == nil && len(t.byPath) >= maxPaths {
		path = "other keys"
	}
	if t.byPath[path] == nil {
		t.byPath[path] = &counts{}
	}
	c := t.byPath[path]
	c.all++
	switch {
	case len(text) > maxText:
	case isEmail(text):
		c.sure++
	case digitsOf(text) < 6:
	case isPhone(text), isIBAN(text), isNationalNumber(text), key != "" && names.Sensitive("", key):
		c.sure++
	case isCard(text):
		c.cards++
	}
}

var (
	email = regexp.MustCompile(`(?:^|[\s<,;("']|mailto:)[\pL\pN._%+'-]+@(?:[\pL\pN-]+\.)+(\pL{2,})(?:$|[\s>,;)"']|\.(?:$|\s))`)
	// In logo@2x.png, the end is no domain.
	imageTypes = names.NewSet("png jpg jpeg gif svg webp")

	extension          = regexp.MustCompile(`(?i) ?(?:x|ext\.?) ?\d{1,6}$`)
	internationalPhone = regexp.MustCompile(`^\(?\+[1-9][\d ()./-]+$`)
	americanPhone      = regexp.MustCompile(`^(?:(?:00)?1[ .-]? ?)?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.|\d{3} \d{3}-)\d{4}$`)
	trunkPhone         = regexp.MustCompile(`^(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ ./-])\d{2,8}(?:[ .-]\d{2,4}){0,3}$`)
	dayFirst           = regexp.MustCompile(`^\d\d[./-]\d\d[./-]\d{4}\b`)
	signedAmount       = regexp.MustCompile(`^\+\d+\.\d{1,6}$`)

	cardNumber = regexp.MustCompile(`^(?:4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{15,18})$`)
	iban       = regexp.MustCompile(`^[A-Z]{2}\d\d[A-Z\d]{11,30}$`)

	// These are the United States', Britain's, Brazil's, Italy's and Switzerland's.
	nationalNumber = regexp.MustCompile(`^(?:\d{3}-\d\d-\d{4}|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d|` +
		`[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]|756\.\d{4}\.\d{4}\.\d\d)$`)
	// These are Canada's and Sweden's, which have a check digit.
	checkedNumber = regexp.MustCompile(`^(?:\d{3}[ -]\d{3}[ -]\d{3}|\d\d[01]\d[0-3]\d-\d{4})$`)
	spanishNumber = regexp.MustCompile(`^(\d{8})-?([A-Z])$`)

	separators = strings.NewReplacer(" ", "", "-", "")
)

func isEmail(text string) bool {
	if !strings.Contains(text, "@") {
		return false
	}
	match := email.FindStringSubmatch(text)
	return match != nil && !imageTypes[strings.ToLower(match[1])]
}

func isPhone(text string) bool {
	text = extension.ReplaceAllString(text, "")
	digits := digitsOf(text)
	return americanPhone.MatchString(text) ||
		internationalPhone.MatchString(text) && digits >= 8 && digits <= 15 && !signedAmount.MatchString(text) ||
		trunkPhone.MatchString(text) && digits >= 10 && digits <= 12 && !dayFirst.MatchString(text)
}

func isCard(text string) bool {
	text = separators.Replace(text)
	return cardNumber.MatchString(text) && passesLuhn(text)
}

func isIBAN(text string) bool {
	text = strings.ToUpper(separators.Replace(text))
	if !iban.MatchString(text) {
		return false
	}
	remainder := 0
	for _, c := range text[4:] + text[:4] {
		if c >= 'A' {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		} else {
			remainder = (remainder*10 + int(c-'0')) % 97
		}
	}
	return remainder == 1
}

func isNationalNumber(text string) bool {
	if match := spanishNumber.FindStringSubmatch(text); match != nil {
		number, _ := strconv.Atoi(match[1]) // it is eight digits
		return "TRWAGMYFPDXBNJZSQVHLCKE"[number%23] == match[2][0]
	}
	return nationalNumber.MatchString(text) || checkedNumber.MatchString(text) && passesLuhn(separators.Replace(text))
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

func digitsOf(text string) (n int) {
	for _, c := range []byte(text) {
		if '0' <= c && c <= '9' {
			n++
		}
	}
	return n
}
