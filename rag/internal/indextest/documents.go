package indextest

import (
	"errors"
	"os"
	"strings"

	"footnote/rag"
)

func oneDocument(s shelf) {
	s.write("docs/farm/Harvest_2023.md", "# Orchard report\n\n## Walnuts\n\nWalnut harvests doubled.\n\n## Pears\n\nPears sold badly.")
	s.write("docs/farm/Harvest_2024.md", "# Field report\n\nWalnut harvests halved.")
	library := s.library(nil)
	s.ingest(library)

	for _, name := range []string{"docs/farm/Harvest_2023.md", "farm/Harvest_2023.md", "harvest 2023", "Orchard Report", "/srv/Harvest_2023.md", "2023 orchard"} {
		query := rag.Query{Text: "walnut yield per hectare of irrigated land", Document: name, Floor: rag.NoFloor}
		found, err := library.Search(s.Context(), analyst, query)
		if err != nil || len(found) != 1 || !strings.Contains(found[0].Text, "doubled") {
			s.Fatalf("a search in %q finds %+v, %v", name, found, err)
		}
		document, parts, err := library.Read(s.Context(), analyst, name, found[0].Part+1, found[0].Part, 99)
		if err != nil || len(parts) != 2 || !strings.Contains(parts[1].Text, "Pears sold") || parts[1].Part != document.Parts {
			s.Errorf("reading on in %q gives %+v, %+v, %v", name, document, parts, err)
		}
	}
	s.finds(library, analyst, "walnut yield per hectare of irrigated land")

	for name, want := range map[string]string{
		"harvest":         "fits several documents; name one of docs/farm/Harvest_2023.md, docs/farm/Harvest_2024.md",
		"Harvest_2025.md": "the nearest are docs/farm/Harvest_202",
		"":                "no document is named",
		"harvest 2024":    "has only parts 1 to 1",
	} {
		_, _, err := library.Read(s.Context(), analyst, name, 7)
		if !errors.Is(err, rag.ErrNotFound) || !strings.Contains(err.Error(), want) {
			s.Errorf("reading %q gives %v, want %q", name, err, want)
		}
	}
	found, err := library.FindDocuments(s.Context(), analyst, "What does the orchard paper say?")
	if err != nil || len(found) != 1 || found[0].Title != "Orchard report" {
		s.Errorf("the documents that match are %+v, %v", found, err)
	}
}

// closedDocument compares what an analyst is told with and without the file.
func closedDocument(s shelf) {
	s.write("docs/hr/salary-bands.md", "Salary bands.")
	s.write("docs/salary-news.md", "Salaries are paid monthly.")
	library := s.library(nil, s.source("docs"), s.source("docs/hr", "admin"))
	replies := func() (all []string) {
		s.ingest(library)
		for _, name := range []string{"hr/salary-bands.md", "salary-bands.md", "salary bands", "bands"} {
			_, _, readErr := library.Read(s.Context(), analyst, name)
			_, searchErr := library.Search(s.Context(), analyst, rag.Query{Text: "salary", Document: name})
			if !errors.Is(readErr, rag.ErrNotFound) || !errors.Is(searchErr, rag.ErrNotFound) {
				s.Fatalf("%q gives %v and %v", name, readErr, searchErr)
			}
			found, err := library.FindDocuments(s.Context(), analyst, name)
			s.must(err)
			all = append(all, readErr.Error(), searchErr.Error())
			for _, document := range found {
				all = append(all, document.Path)
			}
		}
		return all
	}
	with := strings.Join(replies(), "\n")
	_, _, err := library.Read(s.Context(), admin, "salary bands")
	s.must(err)
	s.must(os.Remove(s.path("docs/hr/salary-bands.md")))
	if without := strings.Join(replies(), "\n"); with != without {
		s.Errorf("with the closed file:\n%s\nwithout it:\n%s", with, without)
	}
}
