package extract

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, name, data string) *Document {
	t.Helper()
	document, err := NewReader("", nil).Read(t.Context(), name, "", []byte(data))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return document
}

// checkText compares each section, written as "heading: text".
func checkText(t *testing.T, document *Document, want ...string) {
	t.Helper()
	var got []string
	for _, section := range document.Sections {
		got = append(got, section.Heading+": "+section.Text)
	}
	if got, want := strings.Join(got, "\n--\n"), strings.Join(want, "\n--\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func encode(t *testing.T, enc encoding.Encoding, text string) string {
	t.Helper()
	data, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEncodings(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			data := encode(t, enc, strings.ReplaceAll("Menu\n\nThe café’s\u00a0œufs cost €4.\n", "\n", end))
			checkText(t, read(t, "a.TXT", data), "Menu: Menu\n\nThe café’s œufs cost €4.")
		}
	}
	checkText(t, read(t, "a.html", encode(t, charmap.KOI8R, "<meta charset=koi8-r><p>Выручка выросла.")), ": Выручка выросла.")
}

func TestMarkdown(t *testing.T) {
	document := read(t, "a.md", "---\ntitle: Plan\ndate: 2024-03-01\n---\nGoals\n=====\n## Sales\nSell **more** [tea](http://x).\n\n"+
		"```\n# not a heading\n```\n## Costs\n|Item|Q1|Q2|\n|-|-|-|\n|Rent||7|\n")
	checkText(t, document, "Goals > Sales: Goals\n\nSales\n\nSell more tea.\n\n# not a heading", "Goals > Costs: Costs\n\nItem | Q1 | Q2\nRent | | 7")
	if document.Title != "Plan" || document.Date != "2024-03-01" {
		t.Errorf("described as %q of %q", document.Title, document.Date)
	}
}

func TestHTML(t *testing.T) {
	checkText(t, read(t, "a.html", `<title>T</title><nav>Home</nav><script>x()</script><h1>Re<b>sults</b></h1>
		<p hidden>No.</p><div style="display: none">No.</div><p>Up 12<sup>1</sup> &amp; rising.
		<table><tr><th>Year<td><th colspan=2>Sales<tr><td>2024<td><td>$<td>7</table>`),
		"Results: Results\n\nUp 12¹ & rising.\n\nYear | Sales\n2024 | $ | 7")
}

func TestDescriptions(t *testing.T) {
	for text, want := range map[string]string{
		"FORM 10-Q\nFor the period ended July 2, 2023\nAcme\n(Exact name of registrant)":              "Acme, Form 10-Q|Acme|2023-07-02|quarterly",
		"Annual Report 2022\n\nBirch plc\n\n3 March 2023":                                             "Annual Report 2022|Birch plc|2022|annual",
		"FOR IMMEDIATE RELEASE\nOn May 4, 2021, in Ohio, Elm & Oak (NYSE: EO) announced results.":     "Elm & Oak, earnings report|Elm & Oak|2021-05-04|earnings",
		"Leave policy\n\nThe firm was founded on 1 May 1987 and has given generous leave ever since.": "Leave policy|||",
	} {
		d := read(t, "a.txt", text)
		if got := strings.Join([]string{d.Title, d.Subject, d.Date, d.Kind}, "|"); got != want {
			t.Errorf("%q is described as %q, want %q", text, got, want)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	whole := pdfOf(at(72, 700, "Some text"))
	for _, c := range []struct{ name, data, reason string }{
		{"a.pdf", "", "holds no text"},
		{"a.md", " \n", "holds no text"},
		{"a.pdf", whole[:100], "damaged"},
		{"a.pdf", "<html>Not found</html>", "damaged"},
		{"a.pdf", pdfOf(picture), "no text layer"},
		{"a.pdf", pdfOf(make([]string, MaxPages+1)...), "limit of 10000 pages"},
		{"a.docx", "PK\x03\x04", "damaged"},
		{"a.docx", "\xd0\xcf\x11\xe0E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P", "encrypted"},
		{"a.docx", docxOf(t, strings.Repeat("<a>", 1000)), "too deeply nested"},
		{"a.docx", bomb(t), "unpacks to more"},
		{"a.html", strings.Repeat("<div>", 10_000), "nested too deeply"},
		{"a.md", strings.Repeat(">", 2000), "nested too deeply"},
		{"a.doc", "x", "save it as PDF, docx or pptx"},
		{"a.csv", "x", "list tables under databases"},
		{"a.txt", "\x89PNG\x00\x00\x00\x01", "binary"},
	} {
		_, err := NewReader("", nil).Read(t.Context(), c.name, "", []byte(c.data))
		if reason, ok := errors.AsType[Unreadable](err); !ok || !strings.Contains(string(reason), c.reason) {
			t.Errorf("%s holding %.20q: got %v, want %q", c.name, c.data, err, c.reason)
		}
	}
}

func TestACodePageIsNamedOrAssumed(t *testing.T) {
	data := []byte(encode(t, charmap.Windows1250, "The office in Łódź opens in May."))
	named, err := NewReader("", nil).Read(t.Context(), "a.txt", "windows-1250", data)
	if err != nil || named.AssumedEncoding || !strings.Contains(named.Sections[0].Text, "Łódź") {
		t.Errorf("named: %+v, %v", named, err)
	}
	unnamed, err := NewReader("", nil).Read(t.Context(), "a.txt", "", data)
	if err != nil || !unnamed.AssumedEncoding {
		t.Errorf("unnamed: %+v, %v", unnamed, err)
	}
}
