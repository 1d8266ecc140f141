//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"
)

// Both files are streamed, since a child's peak memory starts at its parent's.

const customers = 50_000

var regions = []string{"North", "South", "East", "West", "Central", "Overseas"}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), file.Close(), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
}

// writeCSV returns the total amount of each region.
func writeCSV(path string, rows int) (map[string]float64, error) {
	random, totals := rand.New(rand.NewPCG(1, 2)), map[string]float64{}
	return totals, writeFile(path, func(w io.Writer) error {
		fmt.Fprintln(w, "id,day,region,customer,amount")
		for i := range rows {
			region, amount := regions[random.IntN(len(regions))], float64(random.IntN(100_000))/100
			day := time.Date(2023, 1, 1+random.IntN(1000), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			fmt.Fprintf(w, "%d,%s,%s,Customer %d,%.2f\n", i+1, day, region, random.IntN(customers), amount)
			totals[region] += amount
		}
		return nil
	})
}

const (
	mainSpace     = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationSpace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relations     = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
)

// writeWorkbook writes 20 columns as Excel does, with shared strings: a region,
// an amount, six columns of text and twelve of numbers.
func writeWorkbook(path string, rows int) (map[string]float64, error) {
	const columns, textColumns = 20, 6
	random, totals := rand.New(rand.NewPCG(1, 2)), map[string]float64{}
	texts := append([]string{"region", "amount"}, regions...)
	for i := range customers {
		texts = append(texts, fmt.Sprint("item ", i))
	}
	sheet := func(w io.Writer) {
		fmt.Fprintf(w, `<worksheet %s><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c>`, mainSpace)
		for x := 2; x < columns; x++ {
			fmt.Fprintf(w, `<c r="%c1" t="s"><v>%d</v></c>`, 'A'+x, 100+x)
		}
		for y := 2; y < rows+2; y++ {
			region, amount := random.IntN(len(regions)), float64(random.IntN(100_000))/100
			totals[regions[region]] += amount
			fmt.Fprintf(w, `</row><row r="%[1]d"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d"><v>%[3]v</v></c>`, y, 2+region, amount)
			for x := 2; x < columns; x++ {
				kind := "n"
				if x < 2+textColumns {
					kind = "s"
				}
				fmt.Fprintf(w, `<c r="%c%d" t="%s"><v>%d</v></c>`, 'A'+x, y, kind, 2+len(regions)+random.IntN(customers))
			}
		}
		fmt.Fprint(w, `</row></sheetData></worksheet>`)
	}
	fixed := func(text string) func(io.Writer) { return func(w io.Writer) { fmt.Fprint(w, text) } }
	parts := map[string]func(io.Writer){
		"_rels/.rels":     fixed(relations + `<Relationship Id="a" Type="` + relationSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`),
		"xl/workbook.xml": fixed(`<workbook ` + mainSpace + ` xmlns:r="` + relationSpace + `"><sheets><sheet name="sales" sheetId="1" r:id="a"/></sheets></workbook>`),
		"xl/_rels/workbook.xml.rels": fixed(relations + `<Relationship Id="a" Type="` + relationSpace + `/worksheet" Target="sheet1.xml"/>` +
			`<Relationship Id="b" Type="` + relationSpace + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`),
		"xl/sheet1.xml": sheet,
		"xl/sharedStrings.xml": func(w io.Writer) {
			fmt.Fprintf(w, `<sst %s>`, mainSpace)
			for _, text := range texts {
				fmt.Fprintf(w, `<si><t>%s</t></si>`, text)
			}
			fmt.Fprint(w, `</sst>`)
		},
	}
	return totals, writeFile(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for name, write := range parts {
			part, err := archive.Create(name)
			if err != nil {
				return err
			}
			buffered := bufio.NewWriter(part)
			write(buffered)
			if err := buffered.Flush(); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}
