package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"footnote/rag/internal/words"
)

const maxTitle = 200

// describe fills in the title, subject, date and kind that the file did not
// state, from its first lines. File names are no help: downloads have poor ones.
func (d *draft) describe() {
	lines := make([]string, len(d.Cover))
	for i, l := range d.Cover {
		lines[i] = words.Clip(l.Text, 500)
	}
	cover := strings.Join(lines, "\n")
	if kinds := KindsIn(d.Title + "\n" + cover); len(kinds) > 0 {
		d.Kind = kinds[0]
	}
	d.Subject = words.Clip(cmp.Or(d.Subject, subjectOf(lines)), maxTitle)
	d.Title = words.Clip(cmp.Or(d.Title, d.title(cover)), maxTitle)
	d.Date = cmp.Or(d.Date, dateOf(d.Title, lines))
	if d.Date == "" && d.Kind != "" { // a release has its date in its first sentence
		d.Date = DateIn(cover)
	}
}

var (
	formName    = regexp.MustCompile(`(?im)^form\s+\d{1,2}-[a-z]{1,2}\b(/a)?`)
	releaseMark = regexp.MustCompile(`(?i)^(for (immediate )?release|(press|news) release$|exhibit \d|•)`)
	// Converters put the name of the file into the title.
	fileName = regexp.MustCompile(`(?i)^microsoft (word|powerpoint) - |\.[a-z]{3,4}$|^(powerpoint presentation|untitled.*)$`)
)

func (d *draft) title(cover string) string {
	if form := formName.FindString(cover); form != "" && d.Subject != "" {
		return d.Subject + ", Form " + strings.ToUpper(strings.Fields(form)[1])
	}
	headline := d.headline()
	// Templates leave titles that have nothing to do with the text.
	declared, shown := words.Terms(d.Declared), words.Terms(cover)
	isShown := !slices.ContainsFunc(declared, func(term string) bool { return !slices.Contains(shown, term) })
	switch {
	case len(declared) > 1 && !fileName.MatchString(d.Declared) && (isShown || headline == "" && d.Pages == 0):
		return d.Declared
	case headline != "":
		return headline
	case d.Subject != "" && d.Kind != "":
		return d.Subject + ", " + d.Kind + " report"
	case len(d.Cover) > 0 && couldBeTitle(d.Cover[0].Text) && words.IsHeading(d.Cover[0].Text):
		return d.Cover[0].Text
	}
	return ""
}

func couldBeTitle(line string) bool {
	letters := writtenDate.ReplaceAllString(line, "")
	return len(letters) > 3 && strings.ContainsFunc(letters, unicode.IsLetter) &&
		!words.IsRow(line) && !strings.Contains(line, "@") && !releaseMark.MatchString(line)
}

// headline returns the first run of lines in the cover's largest type.
func (d *draft) headline() string {
	first, size := -1, 1.03
	for i, l := range d.Cover {
		if l.Size > size*1.1 && couldBeTitle(l.Text) {
			first, size = i, l.Size
		}
		// Without pages, a heading after the first real text is only a section's.
		if d.Pages == 0 && (i == 2 || len(l.Text) > 40 || first >= 0) {
			break
		}
	}
	if first < 0 {
		return ""
	}
	headline := d.Cover[first].Text
	for _, l := range d.Cover[first+1 : min(first+4, len(d.Cover))] {
		if d.Pages == 0 || l.Size < size*0.9 || len(headline)+len(l.Text) > 120 {
			break
		}
		headline += " " + l.Text
	}
	return headline
}

var (
	legalForm = regexp.MustCompile(`\b(?:(?i:inc|incorporated|corp|corporation|ltd|limited|plc|llc|gmbh|s\.a|n\.v|s\.p\.a)|Company|COMPANY|Co|CO|AG|SE|ASA|AB|Oyj)\.?$`)
	// A filing labels its issuer in the line below, and a release by its ticker.
	issuerLabel = regexp.MustCompile(`(?i)^\(?exact name of`)
	listedName  = regexp.MustCompile(`((?:(?:[\p{Lu}\d][\pL\d.'’-]*(?:, (?:Inc|Ltd)\.?)?|&) ){1,6})[(\[](?i:NYSE|NASDAQ|LSE|TSX|ASX|Euronext|XETRA)\b`)
)

// subjectOf returns the company or body that the cover names.
func subjectOf(lines []string) string {
	if at := slices.IndexFunc(lines, issuerLabel.MatchString); at > 0 {
		for _, line := range slices.Backward(lines[max(at-3, 0):at]) {
			if len(line) < 80 && strings.ContainsFunc(line, unicode.IsLetter) && !strings.Contains(strings.ToLower(line), "file n") {
				return line
			}
		}
	}
	if match := listedName.FindStringSubmatch(strings.Join(lines, " ")); match != nil {
		return strings.TrimSpace(match[1])
	}
	for _, line := range lines {
		if isShortName(line) && strings.Contains(line, " ") && strings.IndexFunc(line, unicode.IsLower) != 0 {
			return line
		}
	}
	return ""
}

var kinds = regexp.MustCompile(`(?i)\b(?:` +
	`(?P<annual>10-?k|20-?f|annual\s+report)|` +
	`(?P<quarterly>10-?q|(?:quarterly|interim|half-year)\s+report)|` +
	`(?P<current>8-?k|current\s+report)|` +
	`(?P<earnings>earnings\s+(?:release|report|call)|(?:report(?:s|ed)|announce[sd])\s(?s:.{0,60})\bresults))\b`)

// KindsIn returns the kinds of report that text mentions, in order: annual,
// quarterly, current or earnings.
func KindsIn(text string) (found []string) {
	for _, match := range kinds.FindAllStringSubmatch(text, 4) {
		group := slices.IndexFunc(match[1:], func(text string) bool { return text != "" })
		found = append(found, kinds.SubexpNames()[group+1])
	}
	return found
}

const (
	monthNames = "jan feb mar apr may jun jul aug sep oct nov dec"
	monthName  = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`
	anyYear    = `((?:19|20)\d\d)`
)

var (
	isoDate     = regexp.MustCompile(`\b` + anyYear + `-(?:0[1-9]|1[0-2])-[0-3]\d`)
	writtenDate = regexp.MustCompile(`(?i)\b(?:([0-3]?\d)(?:st|nd|rd|th)?\s+)?` + monthName + `\s*(?:([0-3]?\d)(?:st|nd|rd|th)?\b)?\s*,?\s*` + anyYear + `\b`)
	loneYear    = regexp.MustCompile(`(?i)(?:\b|fy)` + anyYear + `\b`)
	periodEnd   = regexp.MustCompile(`(?is)\b(?:(?:year|period|quarter)\s+ended|date\s+of\s+report).{0,80}`)
)

// dateOf prefers the period that a report covers, then the year in its title,
// then a date that stands in a line of its own or opens one. A date within a
// sentence is about something else.
func dateOf(title string, lines []string) string {
	if date := DateIn(periodEnd.FindString(strings.Join(lines, "\n"))); len(date) > 4 && !loneYear.MatchString(title) {
		return date
	}
	year := DateIn(title)
	for _, line := range lines {
		if date := DateIn(line); len(line) < 60 && !words.IsRow(line) && len(date) > 4 && strings.HasPrefix(date, year) {
			return date
		}
	}
	for _, line := range lines[:min(len(lines), 10)] {
		if year == "" && len(line) < 60 && words.IsHeading(line) || words.IsYear(line) {
			year = cmp.Or(year, DateIn(line))
		}
	}
	return year
}

// DateIn returns the first date in text, else its first year. Dates such as
// 01/02/2024 give only their year, which is not in doubt.
func DateIn(text string) string {
	if date := isoDate.FindString(text); date != "" {
		return date
	}
	if match := writtenDate.FindStringSubmatch(text); match != nil {
		date := fmt.Sprintf("%s-%02d", match[4], strings.Index(monthNames, strings.ToLower(match[2]))/4+1)
		if day, err := strconv.Atoi(cmp.Or(match[3], match[1])); err == nil && day >= 1 && day <= 31 {
			date += fmt.Sprintf("-%02d", day)
		}
		return date
	}
	if match := loneYear.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
