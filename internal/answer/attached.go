package answer

import "slices"

// AttachedSource is the Source of a citation of an attached document.
const AttachedSource = "(attached)"

// AttachedFiles names the files of its conversation that an answer rests on.
func AttachedFiles(a Answer) (names []string) {
	for _, q := range a.Queries {
		if q.Attachment != "" {
			names = append(names, q.Database)
		}
	}
	for _, c := range a.Citations {
		if c.Source == AttachedSource {
			names = append(names, c.Document)
		}
	}
	for _, d := range a.Consulted {
		if d.Source == AttachedSource {
			names = append(names, d.Document)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
