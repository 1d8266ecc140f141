package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A numberFormat is what a cell's style says of its number.
type numberFormat struct {
	date, clock bool
	digits      int    // to pad to, as in 00000
	unit        string // a currency, or %
}

func (w *workbook) readStyles(part string) error {
	if !w.has(part) {
		return nil
	}
	var styles struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = customFormat(f.Code)
	}
	for _, style := range styles.Cells {
		f, ok := custom[style.ID]
		if !ok {
			f = builtInFormat(style.ID)
		}
		w.formats = append(w.formats, f)
	}
	return err
}

var (
	// literalInFormat matches what a number format prints as it is.
	literalInFormat = regexp.MustCompile(`"[^"]*"|\\.|_.|\[[^\]]{3,}\]`)
	// currencyInFormat matches [$€-407], where the currency may be left out, or a bare one.
	currencyInFormat = regexp.MustCompile(`\[\$([^\]-]{0,4})[\]-]|(` + currency + `)`)
)

func customFormat(written string) (f numberFormat) {
	code := strings.ToLower(literalInFormat.ReplaceAllString(written, ""))
	f.clock = strings.ContainsAny(code, "hs")
	f.date = strings.ContainsAny(code, "yd") || !f.clock && strings.Contains(code, "m")
	if strings.Trim(code, "0") == "" {
		f.digits = len(code)
	}
	if strings.Contains(code, "%") {
		f.unit = "%"
	} else if m := currencyInFormat.FindStringSubmatch(written); m != nil {
		f.unit = m[1] + m[2]
	}
	return f
}

// builtInFormat follows ECMA-376.
func builtInFormat(id int) (f numberFormat) {
	f.clock = id >= 18 && id <= 21 || id >= 45 && id <= 47 || id == 32 || id == 33
	f.date = !f.clock && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58)
	if id == 9 || id == 10 {
		f.unit = "%"
	}
	return f
}

// number writes a stored number as its style means it.
func (w *workbook) number(stored string, style int) string {
	const lastDay, daysTo1904 = 2_958_465, 1462 // the year 9999
	n, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
		return tidy(stored)
	}
	var f numberFormat
	if style >= 0 && style < len(w.formats) {
		f = w.formats[style]
	}
	isWhole := n == float64(int64(n))
	switch {
	case f.date && n >= 0 && n <= lastDay:
		if w.from1904 {
			n += daysTo1904
		}
		return fromSerial(n).Format(time.DateTime)
	case f.clock && n >= 0:
		seconds := int64(n*86400 + 0.5)
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	case f.digits > 1 && n >= 0 && isWhole:
		return fmt.Sprintf("%0*d", f.digits, int64(n))
	case !isWhole && len(stored) > 15:
		// A spreadsheet shows 15 digits; the rest is noise, as in 0.30000000000000004.
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	}
	return exact + strconv.FormatFloat(n, 'f', -1, 64) + exact + f.unit
}
