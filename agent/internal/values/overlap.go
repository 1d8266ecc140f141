package values

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footnote/internal/display"
)

// maxHashes is how many of a column's smallest hashes are kept. Equal values hash
// alike, so the hashes of two columns are the same random sample of both.
const maxHashes = 128

// hashValues counts the different values in column i of rows, and keeps the smallest hashes.
func (c *Column) hashValues(rows [][]any, i int) {
	hashes, couldBeKey := make([]uint64, 0, c.Seen), c.Dates == 0
	for _, row := range rows {
		switch value := row[i].(type) {
		case nil:
		case string:
			hashes = append(hashes, hash(strings.TrimSpace(value)))
		case int64:
			hashes, c.Integers = append(hashes, hash(strconv.FormatInt(value, 10))), c.Integers+1
		default:
			number, ok := display.Float(value)
			text := strconv.FormatFloat(number, 'f', -1, 64)
			if !ok {
				text = fmt.Sprint(value)
			}
			hashes, couldBeKey = append(hashes, hash(text)), couldBeKey && ok && number == float64(int64(number))
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	c.Distinct = len(hashes)
	if couldBeKey {
		for _, h := range hashes[:min(len(hashes), maxHashes)] {
			c.Hashes = append(c.Hashes, uint32(h>>32))
		}
	}
}

// hash is FNV-1a, mixed so that its high bits depend on the last byte too.
func hash(text string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return (h ^ h>>32) * 0x9e3779b97f4a7c15
}

// IsUnique reports whether c had values, and none of them twice.
func (c *Column) IsUnique() bool { return c.Seen > 0 && c.Distinct == c.Seen }

// Within estimates the share of c's different values that key holds too. known
// is false when the samples cannot tell.
func (c *Column) Within(key *Column) (share float64, known bool) {
	if c.Seen == 0 || key.Seen == 0 {
		return 0, false
	}
	if len(c.Hashes) == 0 || len(key.Hashes) == 0 {
		return 0, true
	}
	var compared, found float64
	for _, hash := range c.Hashes {
		if len(key.Hashes) == maxHashes && hash > key.Hashes[maxHashes-1] {
			break
		}
		compared++
		if _, ok := slices.BinarySearch(key.Hashes, hash); ok {
			found++
		}
	}
	if compared == 0 {
		return 0, false
	}
	// What the first rows of a long table lack may come later.
	return found / compared, key.Whole || found == compared
}
