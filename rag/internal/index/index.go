// Package index is the contract between a library and the stores that hold
// its documents. A store finds candidates; the library ranks them, so that
// every store gives the same answers. Rights are never stored.
package index

import (
	"context"
	"encoding/binary"
	"math"
)

// An Index stores files, their passages and their vectors. It is safe for
// concurrent use, also by several processes.
type Index interface {
	// Files lists every file.
	Files(ctx context.Context) ([]File, error)
	// Put replaces the file at file.Path, at once and whole.
	Put(ctx context.Context, file File, content Content) error
	// Update saves file's record, unless that version has been replaced.
	Update(ctx context.Context, file File) error
	// Delete removes the file at path, if there is one.
	Delete(ctx context.Context, path string) error

	// Vocabularies returns those of the given versions that exist, by version.
	Vocabularies(ctx context.Context, versions []string) (map[string]Vocabulary, error)
	// Passages returns a version's passages, in order.
	Passages(ctx context.Context, version string) ([]Passage, error)
	// Search returns passages that match the probe's terms or lie near its
	// vector, in no order. It includes the best of both kinds.
	Search(ctx context.Context, probe Probe) ([]Hit, error)

	// Vectors returns the saved vectors among keys. They outlive their files,
	// so that no text is embedded twice.
	Vectors(ctx context.Context, model string, keys []string) (map[string]Vector, error)
	// SaveVectors saves vectors by key.
	SaveVectors(ctx context.Context, model string, vectors map[string]Vector) error
	// Attach makes a version's passages findable by their chunks' vectors.
	Attach(ctx context.Context, version, model string, chunks []Chunk) error

	Close() error
}

// A File is the record of one document. It is stored as JSON.
type File struct {
	// Path is absolute. Which source a file belongs to is decided when it is
	// searched, by the configuration of that day.
	Path string `json:"path"`
	// Stamp differs when the file may have changed.
	Stamp string `json:"stamp,omitempty"`
	// Device is the file system that it was on, where the system tells.
	Device string `json:"device,omitempty"`
	// Version is a digest of the path, the content and the way of reading it.
	Version string `json:"version"`
	// Model names the embedder whose vectors are attached.
	Model string `json:"model,omitempty"`
	// Problem is why the file has no content.
	Problem string `json:"problem,omitempty"`

	Title      string `json:"title,omitempty"`
	Subject    string `json:"subject,omitempty"`
	Date       string `json:"date,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Pages      int    `json:"pages,omitempty"`
	ImagePages []int  `json:"image_pages,omitempty"`
	Passages   int    `json:"passages,omitempty"`
	Terms      int    `json:"terms,omitempty"` // in all passages together, figures aside
}

// Content is what was read from a file.
type Content struct {
	Passages   []Passage
	Vocabulary Vocabulary
}

// A Passage is a page or a section, or part of a long one: the unit that is
// ranked and cited.
type Passage struct {
	Number  int // its place in the document, from 0
	Page    int
	Heading string
	Text    string
	// Terms are separated by spaces, and by line ends where Text has them.
	// The first line holds those of Heading, marked as such. Stores must not stem them again.
	Terms string
}

// A Chunk is a piece of a passage, small enough to embed.
type Chunk struct {
	Passage int
	Key     string // a digest of the text that was embedded
	Terms   string
	Vector  Vector
}

// A Probe asks for candidates.
type Probe struct {
	// Versions are the only ones searched.
	Versions []string
	Terms    []string
	// Vector, if any, is compared only with those attached under Model.
	Vector Vector
	Model  string
	// Limit bounds the matches of each kind.
	Limit int
}

// A Hit is a candidate.
type Hit struct {
	Passage
	Version string
	// Similarity is the cosine between the probe and the passage's nearest
	// chunk, or 0 if either has no vector.
	Similarity float64
}

// A Vector has length one.
type Vector []float32

// Unit returns the vector of length one that points the way of v.
func Unit(v []float32) Vector {
	length := float32(math.Sqrt(Vector(v).Cosine(v)))
	unit := make(Vector, len(v))
	for i := range v {
		if length > 0 {
			unit[i] = v[i] / length
		}
	}
	return unit
}

// Cosine is 0 for vectors of different sizes, which share no space.
func (v Vector) Cosine(other Vector) float64 {
	if len(v) != len(other) {
		return 0
	}
	var a, b, c, d float32 // four sums let the processor overlap the work
	i := 0
	for ; i+4 <= len(v); i += 4 {
		x, y := v[i:i+4:i+4], other[i:i+4:i+4]
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	for ; i < len(v); i++ {
		a += v[i] * other[i]
	}
	return float64(a + b + c + d)
}

// Bytes returns v as it is stored.
func (v Vector) Bytes() []byte {
	data := make([]byte, 0, 4*len(v))
	for _, x := range v {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

// VectorFrom undoes [Vector.Bytes].
func VectorFrom(data []byte) Vector {
	v := make(Vector, len(data)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return v
}
