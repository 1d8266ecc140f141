package access

import "testing"

func patterns(t *testing.T, texts ...string) (list []Pattern) {
	t.Helper()
	for _, text := range texts {
		pattern, err := ParsePattern(text)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, pattern)
	}
	return list
}

func TestPatterns(t *testing.T) {
	column := Object{Database: "Shop", Schema: "hr", Table: "pay_2025", Column: "gross"}
	table := Object{Database: "Shop", Schema: "hr", Table: "pay_2025"}
	for text, want := range map[string][2]bool{ // the column, the table
		"shop.pay_2025": {true, true}, "shop.hr.pay_*": {true, true}, "*.hr.*": {true, true}, "shop.*": {true, true},
		"shop.pay_2025.gross": {true, false}, "shop.*.GROSS": {true, false}, "shop.hr.*20*5.g*": {true, false},
		"shop.pay": {}, "other.pay_2025": {}, "shop.sales.pay_2025": {}, "shop.pay_2025.net": {},
	} {
		if p := patterns(t, text)[0]; [2]bool{p.Matches(column), p.Matches(table)} != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestEveryRoleMustAgree(t *testing.T) {
	email := Object{Database: "shop", Table: "customers", Column: "email"}
	support := Role{Name: "support", Allow: patterns(t, "shop.customers.email")}
	barred := Role{Name: "barred", Sensitive: true, Allow: support.Allow, Deny: patterns(t, "shop.customers")}
	for want, who := range map[Verdict][]Principal{
		Open:      {Admin("a"), As("s", support), Admin("a").Before(support)},
		Sensitive: {Analyst("b"), Admin("a").Before(Role{Name: AnalystRole})},
		Denied:    {{}, As("c", barred), Analyst("b").Before(barred)},
	} {
		for _, p := range who {
			if got, _ := p.Check(email, true); got != want {
				t.Errorf("%v: got %v, want %v", p.Roles(), got, want)
			}
		}
	}
	if both := Admin("a").Before(support); both.IsAdmin() || both.IsAmong([]string{AdminRole}) || !both.IsAmong(nil) {
		t.Error("an audience does not narrow an admin")
	}
}
