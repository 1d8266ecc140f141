package values

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func isSensitive(values ...any) bool {
	var tally Tally
	for _, value := range values {
		tally.Add(value)
	}
	return tally.IsSensitive()
}

func TestSensitiveValues(t *testing.T) {
	for want, values := range map[bool][]any{
		true: {
			"ana@example.com", " Ana <ana.b+x@mail.example.co.uk>", "a@example.com; b@example.com", "søren@eksempel.dk",
			"+47 22 12 34 56", "+14155550123", "+1 (415) 555-0123", "(415) 555-0123", "415.555.0123 x12", "1-415-555-0123", "020 7946 0958", "06 12 34 56 78",
			"4111 1111 1111 1111", "378282246310005", int64(5555555555554444), "GB82 WEST 1234 5698 7654 32", "de89370400440532013000",
			"078-05-1120", "AB 12 34 56 C", "12345678Z", "046 454 286", "111.444.777-35", "RSSMRA85T10A562S", "811228-9874",
			`{"user": {"contacts": [{"to": "ana@example.com"}]}}`, `{"phone": "4155550123"}`, `{"ana@example.com": 1}`, []any{"ana@example.com"},
			`{"body": "{\"pan\": 4111111111111111}"}`,
		},
		false: {
			nil, "", "Ana", "@ana", "logo@2x.png", "lodash@4.17.21", "git@example.com:team/repo.git", "https://example.com/@ana", "2 @ 3.50",
			"2025-01-31", "2025-01-31 10:00:00+01", "01.02.2025 10", "01-02-2025", "+1234567.50", "+3.5", "192.168.100.200", "02134-1234", "0-306-40615-2",
			"4111111111111112", int64(1735689600000), int64(4155550123), "356938035643809", "GB82WEST12345698765433", "12345678A", "INV-2025-000123",
			"1 234 567 890", "550e8400-e29b-41d4-a716-446655440000", `{"plan": "pro", "at": 1735689600, "mobile": true}`, "[unclosed", 1.5,
		},
	} {
		for _, value := range values {
			if isSensitive(value) != want {
				t.Errorf("%v is sensitive: %t", value, !want)
			}
		}
	}
}

func TestAFewValuesDoNotMakeAColumnSensitive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var ids, notes, events []any
	for i := range 200 {
		ids = append(ids, 4e15+r.Int64N(1e15))
		notes, events = append(notes, fmt.Sprint("Parcel ", i, " was late")), append(events, `{"page": "home"}`)
	}
	const address = "ana@example.com"
	if isSensitive(ids...) || isSensitive(append(notes, "Write to "+address)...) {
		t.Error("long numbers, or notes with one address, are sensitive")
	}
	if !isSensitive(append(events, `{"to": "`+address+`"}`)...) || !isSensitive(nil, nil, "", "n/a", address) {
		t.Error("a rare key that holds addresses, or a column that is mostly empty, is not sensitive")
	}
}
