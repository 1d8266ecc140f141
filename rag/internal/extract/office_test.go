package extract

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// zipOf holds parts, and whatever more writes.
func zipOf(t *testing.T, parts map[string]string, more ...*zip.FileHeader) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, header := range more {
		if _, err := archive.CreateRaw(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

// relationships takes pairs of a type, which is also the id, and a target.
func relationships(pairs ...string) string {
	var list strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&list, `<Relationship Id="%s" Type="http://example.com/%[1]s" Target="%s"/>`, pair[0], pair[1])
	}
	return "<Relationships>" + list.String() + "</Relationships>"
}

func docxOf(t *testing.T, body string) string {
	return zipOf(t, map[string]string{
		"_rels/.rels":                  relationships("officeDocument", "word/document.xml"),
		"word/_rels/document.xml.rels": relationships("styles", "styles.xml", "footnotes", "/word/footnotes.xml"),
		"word/document.xml":            "<document><body>" + body + "</body></document>",
		"word/styles.xml":              `<styles><style styleId="Titre1"><name val="heading 1"/></style></styles>`,
		"word/footnotes.xml":           "<footnotes><p><t>Unaudited.</t></p></footnotes>",
	})
}

func bomb(t *testing.T) string {
	return zipOf(t, map[string]string{"_rels/.rels": relationships("officeDocument", "big.xml")},
		&zip.FileHeader{Name: "big.xml", UncompressedSize64: 1 << 40})
}

func TestWord(t *testing.T) {
	checkText(t, read(t, "a.docx", docxOf(t, `
		<p><pPr><pStyle val="Titre1"/></pPr><r><t>Sales</t></r></p>
		<p><r><t>They ro</t></r><r><t>se </t></r><del><r><t>5%</t></r></del><ins><r><t>7%.</t></r></ins><r><rPr><vanish/></rPr><t>Hidden</t></r></p>
		<sdt><tbl>
			<tr><tc><tcPr><gridSpan val="2"/></tcPr><p><t>Place</t></p></tc><tc><p><t>Units</t></p></tc></tr>
			<tr><tc><p><t>Oslo</t></p></tc><tc><p><t>NO</t></p></tc><tc><p><t>9</t></p></tc></tr>
		</tbl></sdt>`)),
		"Sales: Sales\n\nThey rose 7%.\n\nPlace | | Units\nOslo | NO | 9", ": Unaudited.")
}

func TestSlides(t *testing.T) {
	shape := func(role, text string) string {
		return `<sp><nvSpPr><nvPr><ph type="` + role + `"/></nvPr></nvSpPr><p><t>` + text + `</t></p></sp>`
	}
	document := read(t, "a.pptx", zipOf(t, map[string]string{
		"_rels/.rels":          relationships("officeDocument", "ppt/p.xml"),
		"ppt/p.xml":            `<presentation><sldIdLst><sldId r:id="b" id="256"/><sldId id="257" r:id="a"/></sldIdLst></presentation>`,
		"ppt/_rels/p.xml.rels": relationships("a", "1.xml", "b", "2.xml"),
		"ppt/1.xml":            "<sld><pic/></sld>",
		"ppt/2.xml":            "<sld>" + shape("body", "Tea leads.") + shape("title", "Shares") + shape("sldNum", "1") + `<graphicFrame><chart r:id="chart"/></graphicFrame></sld>`,
		"ppt/_rels/2.xml.rels": relationships("chart", "c.xml", "notesSlide", "n.xml"),
		"ppt/n.xml":            "<notes>" + shape("body", "Mention rain.") + "</notes>",
		"ppt/c.xml": `<chartSpace><chart><title><p><t>By drink</t></p></title><ser><tx><v>2024</v></tx>
			<cat><pt idx="0"><v>Tea</v></pt><pt idx="1"><v>Cocoa</v></pt></cat>
			<val><formatCode>0%</formatCode><pt idx="0"><v>0.56999999999999995</v></pt><pt idx="1"><v>0.07</v></pt></val></ser></chart></chartSpace>`,
	}))
	checkText(t, document, "Shares: Shares\n\nTea leads.\n\nBy drink\nCategory | 2024\nTea | 57%\nCocoa | 7%\n\nNotes: Mention rain.", ": ")
	if document.Title != "Shares" || document.Pages != 2 || !slices.Equal(document.ImagePages, []int{2}) {
		t.Errorf("got %+v", document)
	}
}

func TestSpanningCellsKeepTheirColumns(t *testing.T) {
	const want = ": Region | City | Staff\nNorth | Leeds | 48²\nNorth | York | 7\n| Hull | 3"
	checkText(t, read(t, "a.html", `<table><tr><th>Region<th>City<th>Staff<tr><td rowspan=2>North<td>Leeds<td>48<sup>2</sup>
		<tr><td>York<td>7<tr><td><td>Hull<td>3</table>`), want)
	cells := func(texts ...string) string {
		return "<tc><p><t>" + strings.Join(texts, "</t></p></tc><tc><p><t>") + "</t></p></tc>"
	}
	for _, format := range []struct{ merged, raised string }{
		{`<tc><tcPr><vMerge/></tcPr></tc>`, `<rPr><vertAlign val="superscript"/></rPr>`}, // Word
		{`<tc vMerge="1"/>`, `<rPr baseline="30000"/>`},                                  // PowerPoint
	} {
		checkText(t, read(t, "a.docx", docxOf(t, "<tbl><tr>"+cells("Region", "City", "Staff")+"</tr><tr>"+cells("North", "Leeds")+
			"<tc><p><r><t>48</t></r><r>"+format.raised+"<t>2</t></r></p></tc></tr><tr>"+format.merged+cells("York", "7")+
			`</tr><tr><trPr><gridBefore val="1"/></trPr>`+cells("Hull", "3")+"</tr></tbl>")), want, ": Unaudited.")
	}
}
