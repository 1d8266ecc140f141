package sheet

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnzippedBytes = 256 << 20
	maxCells         = 20_000_000
)

// A workbook is an xlsx file being read.
type workbook struct {
	*excelize.File
	from1904 bool
	formats  map[int]format // by style
}

// A format is what a cell's style says of its number.
type format struct {
	date, clock bool
	digits      int    // to pad to, as in 00000
	unit        string // a currency, or %
}

func readWorkbook(path string) (grids []*grid, err error) {
	defer func() {
		if recover() != nil { // the library trusts a file's indexes
			grids, err = nil, errors.New("it is damaged; open it in a spreadsheet program and save it again")
		}
	}()
	file, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes, RawCellValue: true})
	if _, ok := errors.AsType[*os.PathError](err); ok {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("it is not an xlsx workbook, has a password, or unpacks to over %d MB; save it as a plain .xlsx or .csv", maxUnzippedBytes>>20)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w := &workbook{File: file, from1904: properties.Date1904 != nil && *properties.Date1904, formats: map[int]format{}}
	for _, name := range file.GetSheetList() {
		if visible, _ := file.GetSheetVisible(name); visible {
			g, err := w.read(name)
			if err != nil {
				return nil, fmt.Errorf("sheet %s: %w", name, err)
			}
			grids = append(grids, g)
		}
	}
	return grids, nil
}

func (w *workbook) read(sheet string) (*grid, error) {
	rows, err := w.rawRows(sheet)
	if err != nil || len(rows) == 0 {
		return &grid{name: sheet}, err
	}
	for y, cells := range rows {
		for x, raw := range cells {
			if cells[x], err = w.cell(sheet, x, y, raw); err != nil {
				return nil, err
			}
		}
	}
	if err := w.fillMerged(sheet, rows); err != nil {
		return nil, err
	}
	g, lastLine := &grid{name: sheet}, 0
	for y, cells := range rows {
		if g.add(y+1, lastLine, cells) {
			lastLine = y + 1
		}
	}
	return g, nil
}

func (w *workbook) rawRows(sheet string) (rows [][]string, err error) {
	reader, err := w.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for total := 0; reader.Next(); {
		cells, err := reader.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		total += len(cells) + 1
		if total > maxCells {
			return nil, fmt.Errorf("it spans more than %d million cells; remove what is not data, or load it into a database", maxCells/1_000_000)
		}
		rows = append(rows, cells)
	}
	return rows, reader.Error()
}

// cell writes a value as text that reads back one way only.
func (w *workbook) cell(sheet string, x, y int, raw string) (string, error) {
	number, err := strconv.ParseFloat(raw, 64)
	if err != nil && raw != "" {
		return tidy(raw), nil
	}
	name, err := excelize.CoordinatesToCellName(x+1, y+1)
	if err != nil {
		return "", err
	}
	switch kind, err := w.GetCellType(sheet, name); {
	case err != nil:
		return "", err
	case kind == excelize.CellTypeBool && raw != "":
		return strconv.FormatBool(number != 0), nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return tidy(raw), nil
	case raw == "":
		return "", w.checkCalculated(sheet, name)
	}
	style, err := w.GetCellStyle(sheet, name)
	if err != nil {
		return "", err
	}
	return w.number(number, w.format(style)), nil
}

func (w *workbook) checkCalculated(sheet, cell string) error {
	formula, err := w.GetCellFormula(sheet, cell)
	if err == nil && formula != "" {
		return fmt.Errorf("the formula in %s was saved without its result; open the file in a spreadsheet program and save it again", cell)
	}
	return err
}

func (w *workbook) number(n float64, f format) string {
	if moment, err := excelize.ExcelDateToTime(n, w.from1904); err == nil && f.date {
		return moment.Round(time.Second).Format(time.DateTime)
	}
	if seconds := int64(n*86400 + 0.5); f.clock && n >= 0 {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	if f.digits > 1 && n >= 0 && n == float64(int64(n)) {
		return fmt.Sprintf("%0*d", f.digits, int64(n))
	}
	if n != float64(int64(n)) {
		// A spreadsheet shows 15 digits; the rest is noise, as in 0.30000000000000004.
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	}
	return exact + strconv.FormatFloat(n, 'f', -1, 64) + exact + f.unit
}

var (
	// literalInFormat matches what a number format prints as it is.
	literalInFormat = regexp.MustCompile(`"[^"]*"|\\.|_.|\[[^\]]{3,}\]`)
	// currencyInFormat matches [$€-407], where the currency may be left out, or a bare one.
	currencyInFormat = regexp.MustCompile(`\[\$([^\]-]{0,4})[\]-]|(` + currency + `)`)
)

func (w *workbook) format(styleID int) format {
	f, known := w.formats[styleID]
	if known {
		return f
	}
	if style, err := w.GetStyle(styleID); err == nil && style.CustomNumFmt != nil {
		code := strings.ToLower(literalInFormat.ReplaceAllString(*style.CustomNumFmt, ""))
		f.clock = strings.ContainsAny(code, "hs")
		f.date = strings.ContainsAny(code, "yd") || !f.clock && strings.Contains(code, "m")
		if strings.Trim(code, "0") == "" {
			f.digits = len(code)
		}
		if strings.Contains(code, "%") {
			f.unit = "%"
		} else if m := currencyInFormat.FindStringSubmatch(*style.CustomNumFmt); m != nil {
			f.unit = m[1] + m[2]
		}
	} else if err == nil {
		id := style.NumFmt // built in, by ECMA-376
		f.clock = id >= 18 && id <= 21 || id >= 45 && id <= 47 || id == 32 || id == 33
		f.date = !f.clock && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58)
		if id == 9 || id == 10 {
			f.unit = "%"
		}
	}
	w.formats[styleID] = f
	return f
}

// fillMerged repeats a label down the rows that its cell spans. A number is
// left in the first, or it would be counted twice.
func (w *workbook) fillMerged(sheet string, rows [][]string) error {
	merged, err := w.GetMergeCells(sheet, true)
	for _, span := range merged {
		x, top, _ := excelize.CellNameToCoordinates(span.GetStartAxis())
		right, bottom, _ := excelize.CellNameToCoordinates(span.GetEndAxis())
		if x < 1 || x != right || top > len(rows) || x > len(rows[top-1]) || strings.HasPrefix(rows[top-1][x-1], exact) {
			continue
		}
		for y := top; y < min(bottom, len(rows)); y++ {
			rows[y] = slices.Concat(rows[y], make([]string, max(x-len(rows[y]), 0)))
			rows[y][x-1] = rows[top-1][x-1]
		}
	}
	return err
}
