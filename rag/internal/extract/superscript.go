package extract

import (
	"regexp"
	"strings"
)

var (
	noteMark = regexp.MustCompile(`^(?:,?\(?\d{1,2}\)?)+$`)
	raise    = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹", "(", "⁽", ")", "⁾")
)

// superscript returns raised text in a form that cannot pass for part of the
// figure before it: 48², not 482.
func superscript(text string) string {
	mark := strings.TrimSpace(text)
	if noteMark.MatchString(mark) {
		return strings.Replace(text, mark, raise.Replace(mark), 1)
	}
	return " " + text
}

// isRaisedAfter reports whether b is set as a superscript to the text in base.
func (b box) isRaisedAfter(base box) bool {
	if b.height == 0 || base.height == 0 || b.left <= base.left+0.1*base.height {
		return false
	}
	rise := (b.bottom - base.bottom) / base.height
	return rise < 0.8 && (rise > 0.3 || rise > 0.15 && b.isSmallerThan(base))
}

func (b box) isSmallerThan(other box) bool { return b.height < 0.85*other.height }

// raisedMark finds the footnote mark in the word text[start:end], whose first
// character is at first. It returns an empty range if there is none.
func (p *textPage) raisedMark(text []uint16, start, end int, first box) (from, to int) {
	const longestWord = 60
	last := end - 1
	for last > start && (text[last] < '0' || text[last] > '9') {
		last--
	}
	if last == start || end-start > longestWord || !p.boxAt(last).isRaisedAfter(first) {
		return 0, 0
	}
	from, to = last, last+1
	for from-1 > start && p.boxAt(from-1).isRaisedAfter(first) {
		from--
	}
	if to < end && text[to] == ')' && p.boxAt(to).isRaisedAfter(first) {
		to++
	}
	return from, to
}

// isMarkOf reports whether l is a footnote mark that stands just after before.
func (l line) isMarkOf(before line) bool {
	return l.isSmallerThan(before.box) && l.isRaisedAfter(before.box) &&
		l.left > before.right-0.2*before.height && l.left < before.right+0.5*before.height && noteMark.MatchString(l.text)
}
