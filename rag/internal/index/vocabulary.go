package index

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"sort"
)

// A Vocabulary says in how many passages of one document each term occurs.
// Adding these up gives the rarity of a term among exactly the documents that
// a person may read, or that a question names.
//
// It is a sorted run of 8-byte entries, a term's hash above its count, and is
// searched as it was stored, without being parsed.
type Vocabulary []byte

// A TermID stands for a term in vocabularies.
type TermID uint64

// IDOf returns term's TermID.
func IDOf(term string) TermID {
	hash := fnv.New64a()
	hash.Write([]byte(term))
	return TermID(hash.Sum64() << 16)
}

// NewVocabulary encodes the number of passages for each term.
func NewVocabulary(passages map[string]int) Vocabulary {
	entries := make([]uint64, 0, len(passages))
	for term, count := range passages {
		entries = append(entries, uint64(IDOf(term))|uint64(min(count, math.MaxUint16)))
	}
	slices.Sort(entries)
	v := make(Vocabulary, 0, 8*len(entries))
	for _, entry := range entries {
		v = binary.LittleEndian.AppendUint64(v, entry)
	}
	return v
}

// Passages returns the number of passages that hold the term.
func (v Vocabulary) Passages(term TermID) int {
	entry := func(i int) uint64 { return binary.LittleEndian.Uint64(v[8*i:]) }
	size := len(v) / 8
	at := sort.Search(size, func(i int) bool { return entry(i) >= uint64(term) })
	if at == size || TermID(entry(at)&^math.MaxUint16) != term {
		return 0
	}
	return int(entry(at) & math.MaxUint16)
}
