// Package filestate notices that a file has changed, without reading it.
package filestate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// tick is how coarse a file's clock is taken to be. A file changed this
// recently could change again and keep its time.
const tick = 20 * time.Millisecond

// A State is how some files looked at one moment.
type State struct {
	files   []fs.FileInfo
	settled bool
}

// Of looks at the file at path, and at companions that may be absent or empty.
func Of(path string, companions ...string) (State, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return State{}, fmt.Errorf("there is no file %s; correct the path in --db or in the database's url", path)
	case err != nil:
		return State{}, err
	case !info.Mode().IsRegular():
		return State{}, fmt.Errorf("%s is not a file; name a SQLite file, or a table file or a folder of them", path)
	}
	state := State{files: []fs.FileInfo{info}}
	for _, companion := range companions {
		if info, err := os.Stat(companion); err == nil && info.Size() > 0 {
			state.files = append(state.files, info)
		}
	}
	state.settled = !slices.ContainsFunc(state.files, func(f fs.FileInfo) bool { return time.Since(f.ModTime()).Abs() < tick })
	return state, nil
}

// Same reports whether the files are surely as they were in earlier.
func (s State) Same(earlier State) bool {
	return earlier.settled && slices.EqualFunc(s.files, earlier.files, func(a, b fs.FileInfo) bool {
		return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && os.SameFile(a, b)
	})
}
