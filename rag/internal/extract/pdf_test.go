package extract

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the bot's child process.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		if Serve(context.Background(), os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
	case "hang":
		time.Sleep(time.Hour)
	case "crash":
		os.Exit(3)
	default:
		m.Run()
	}
}

const picture = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"

func at(x, y int, text string) string {
	return fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

// pdfOf makes a PDF with the given drawing commands on each page.
func pdfOf(pages ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids strings.Builder
	for _, page := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids.String())
	var file, table strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(&file, "xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF", len(objects)+1, table.String(), file.Len())
	return file.String()
}

func column(x int, lines ...string) (commands []string) {
	for i, line := range lines {
		commands = append(commands, at(x, 700-12*i, line))
	}
	return commands
}

func TestColumnsHoweverTheyAreDrawn(t *testing.T) {
	first := []string{"The year began with a", "frost that spoiled the crop", "and kept the pickers idle."}
	second := []string{"Summer made up for it", "with the best yields that", "anyone could call to mind."}
	left, right := column(72, first...), column(320, second...)
	for _, commands := range [][]string{
		slices.Concat(left, right), slices.Concat(right, left), {left[0], right[0], left[1], right[1], left[2], right[2]},
	} {
		checkText(t, read(t, "a.pdf", pdfOf(strings.Join(commands, ""))), ": "+strings.Join(first, "\n")+"\n\n"+strings.Join(second, "\n"))
	}
}

func TestATableDrawnByColumnIsReadByRow(t *testing.T) {
	table := strings.Join(slices.Concat(column(400, "2023", "7", "9"), column(72, "Item", "Tea", "Cocoa"), column(300, "2024", "8", "1,100")), "")
	for _, page := range []string{table, "0 1 -1 0 780 0 cm\n" + table} { // upright, and on its side
		checkText(t, read(t, "a.pdf", pdfOf(page)), ": Item 2024 2023\nTea 8 7\nCocoa 1,100 9")
	}
}

func TestRunningLinesAreDropped(t *testing.T) {
	var pages []string
	for n := range 4 {
		pages = append(pages, at(72, 760, "Acme yearbook")+at(72, 700, fmt.Sprintf("Sales were %d.", n+1))+at(300, 30, fmt.Sprint("Page ", n+1, " of 4")))
	}
	document := read(t, "a.pdf", pdfOf(append(pages, picture)...))
	if got := document.Sections[2].Text; got != "Sales were 3." || !strings.HasPrefix(document.Sections[0].Text, "Acme yearbook") {
		t.Errorf("got %+v", document.Sections)
	}
	if !slices.Equal(document.ImagePages, []int{5}) {
		t.Errorf("the image pages are %v", document.ImagePages)
	}
}

func TestBrokenWords(t *testing.T) {
	page := strings.Join(column(72, "They are highly skilled, and the highly-", "skilled earn consid-", "erably more."), "")
	checkText(t, read(t, "a.pdf", pdfOf(page)), ": They are highly skilled, and the highly-skilled earn considerably more.")
}

func TestChildProcesses(t *testing.T) {
	readIn := func(ctx context.Context, reader *Reader, data string) (*Document, error) {
		return reader.Read(ctx, "a.pdf", "", []byte(data))
	}
	good := pdfOf(at(72, 700, "It works."))
	reader := NewReader("", []string{os.Args[0], "serve"})
	defer reader.Rest()
	if _, err := readIn(t.Context(), reader, "junk"); !errors.Is(err, errDamaged) {
		t.Errorf("junk gives %v", err)
	}
	if document, err := readIn(t.Context(), reader, good); err != nil || document.Sections[0].Text != "It works." {
		t.Errorf("got %+v, %v", document, err)
	}
	soon, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, errTooSlow)
	defer cancel()
	if _, err := readIn(soon, NewReader("", []string{os.Args[0], "hang"}), good); !errors.Is(err, errTooSlow) {
		t.Errorf("a hang gives %v", err)
	}
	// A crash may not be the file's fault, so it must not be remembered as such.
	if _, err := readIn(t.Context(), NewReader("", []string{os.Args[0], "crash"}), good); err == nil || errors.As(err, new(Unreadable)) {
		t.Errorf("a crash gives %v", err)
	}
}

func TestAFootnoteMarkIsNoPartOfAFigure(t *testing.T) {
	marked := func(before, mark, after string) string {
		return fmt.Sprintf("BT /F 10 Tf 72 700 Td (%s) Tj /F 7 Tf 4 Ts (%s) Tj /F 10 Tf 0 Ts (%s) Tj ET\n", before, mark, after)
	}
	for page, want := range map[string]string{
		marked("It employs 48", "2", " people."):        "It employs 48² people.",
		marked("It has 7", "12", ", or so."):            "It has 7¹², or so.",
		marked("Sales 4.8%", "(1)", " 5.1%"):            "Sales 4.8%⁽¹⁾ 5.1%",
		marked("It has 9 ", "3", " sites."):             "It has 9³ sites.",
		"BT /F 10 Tf 72 700 Td (22) Tj 4 Ts (27) Tj ET": "22 27",
		at(72, 700, "It employs 482 people."):           "It employs 482 people.",
	} {
		if got := read(t, "a.pdf", pdfOf(page)).Sections[0].Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATableKeepsItsHeaderOnTheNextPage(t *testing.T) {
	rows := func(lines ...string) (page string) {
		for i, row := range lines {
			for j, cell := range strings.Split(row, ",") {
				page += at(72+150*j, 700-12*i, cell)
			}
		}
		return page
	}
	document := read(t, "a.pdf", pdfOf(rows("Depot,In,Out", "Ash,1,2"), rows("Elm,3,4"), rows("Oak,5,6", "That is all."), rows("Fir,7,8"), rows("Town,Men,Women", "Ely,9,9")))
	for i, want := range []string{"Depot In Out\nAsh 1 2", "Depot In Out\nElm 3 4", "Depot In Out\nOak 5 6\nThat is all.", "Fir 7 8", "Town Men Women\nEly 9 9"} {
		if got := document.Sections[i].Text; got != want {
			t.Errorf("page %d: got %q, want %q", i+1, got, want)
		}
	}
}
