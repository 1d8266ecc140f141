package rag

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
)

// A survey is what a walk of the sources found.
type survey struct {
	sources, targets sources
	stamps           map[string]string // by the path of each document
	unreachable      map[string]error  // by the path of a folder or file
	empty            []string          // folders
}

func (s sources) survey() *survey {
	v := &survey{sources: s, targets: s.resolved(), stamps: map[string]string{}, unreachable: map[string]error{}}
	for _, source := range s.list {
		info, err := os.Stat(source.Path)
		switch {
		case err != nil:
			v.unreachable[source.Path] = err
		case info.IsDir():
			v.folder(source, source.Path, []string{resolve(source.Path)})
		default:
			v.stamps[source.Path] = stamp(source.Path, source.Encoding, info)
		}
	}
	return v
}

// folder walks dir, which is really at the last of trail.
func (v *survey) folder(source *Source, dir string, trail []string) {
	children, err := os.ReadDir(dir)
	if err != nil {
		v.unreachable[dir] = err
		return
	}
	if len(children) == 0 {
		v.empty = append(v.empty, dir)
	}
	for _, child := range children {
		path, target := filepath.Join(dir, child.Name()), filepath.Join(trail[len(trail)-1], child.Name())
		if child.Type()&fs.ModeSymlink != 0 {
			target = resolve(target)
		} else if !child.IsDir() && !extract.IsDocument(path) {
			continue
		}
		if !v.belongs(source, path, target) || slices.Contains(trail, target) {
			continue
		}
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist) && child.Type()&fs.ModeSymlink == 0: // deleted just now
		case err != nil:
			v.unreachable[path] = err
		case !utf8.ValidString(child.Name()):
			v.unreachable[path] = errors.New("its name is not valid UTF-8")
		case info.IsDir():
			v.folder(source, path, append(slices.Clip(trail), target))
		case info.Mode().IsRegular() && extract.IsDocument(path):
			v.stamps[path] = stamp(path, v.sources.encodingOf(path), info)
		}
	}
}

// belongs also checks where a link leads, so that it cannot carry a file out
// of another source's roles.
func (v *survey) belongs(source *Source, path, target string) bool {
	if owner, _ := v.sources.owner(path); owner != source {
		return false
	}
	if home := v.targets.innermost(target); home != nil && home.Name != source.Name {
		return false
	}
	return !v.targets.isOwnData(target) || v.targets.isOwnData(resolve(source.Path))
}

var errUnmounted = errors.New(`it is empty and on another disk than before; mount it, or run "bot ingest --prune"`)

// doubtEmptyFolders tells a folder whose files were deleted from the empty
// place that an unmounted disk leaves behind.
func (v *survey) doubtEmptyFolders(files []index.File) {
	for _, dir := range v.empty {
		now := device(dir)
		if slices.ContainsFunc(files, func(file index.File) bool { return isBelow(dir, file.Path) && file.Device != now }) {
			v.unreachable[dir] = errUnmounted
		}
	}
}

// isGone reports whether an indexed file was deleted, and is not merely out of reach.
func (v *survey) isGone(path string) bool {
	source, _ := v.sources.owner(path)
	if _, found := v.stamps[path]; found || source == nil {
		return false
	}
	if path == source.Path { // a single file is gone if its folder is still there
		_, err := os.Stat(filepath.Dir(path))
		return err == nil && errors.Is(v.unreachable[path], fs.ErrNotExist)
	}
	for ; len(path) >= len(source.Path); path = filepath.Dir(path) {
		if v.unreachable[path] != nil {
			return false
		}
		if path == source.Path {
			break
		}
	}
	return true
}

// stamp differs whenever a file may have changed. It is empty, which means
// "look inside", for a file so fresh that a coarse clock could hide another write.
func stamp(path, encoding string, info fs.FileInfo) string {
	if time.Since(info.ModTime()).Abs() < 2*time.Second {
		return ""
	}
	return fmt.Sprint(readerVersion, info.Size(), info.ModTime().UnixNano(), changeTime(path)) + encoding
}
