// Package spelling finds what a misspelt name was meant to be.
package spelling

import "strings"

// Nearest returns the candidate closest to word, ignoring case, and the number
// of edits between them. It returns "" when there are no candidates.
func Nearest(word string, candidates []string) (nearest string, edits int) {
	for _, candidate := range candidates {
		if d := Distance(strings.ToLower(word), strings.ToLower(candidate)); nearest == "" || d < edits {
			nearest, edits = candidate, d
		}
	}
	return nearest, edits
}

// Distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func Distance(a, b string) int {
	s, t := []rune(a), []rune(b)
	rows := make([]int, 3*(len(t)+1))
	older, last, row := rows[:len(t)+1], rows[len(t)+1:2*len(t)+2], rows[2*len(t)+2:]
	for j := range last {
		last[j] = j
	}
	for i := range s {
		row[0] = i + 1
		for j := range t {
			replace := last[j]
			if s[i] != t[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && s[i] == t[j-1] && s[i-1] == t[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(t)]
}
