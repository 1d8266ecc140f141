package rag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"footnote/rag/internal/extract"
)

// A Source is a file or folder of documents.
type Source struct {
	Name string
	// Path is absolute. Where sources nest, a file belongs to the innermost.
	Path string
	// Roles may read it; none means everyone.
	Roles []string
	// BaseURL is where the folder is published, if anywhere.
	BaseURL string
}

// link returns the address of a document's page.
func (s *Source) link(document string, page int) string {
	base, err := url.Parse(s.BaseURL)
	if err != nil || s.BaseURL == "" {
		return ""
	}
	if isFile := extract.IsDocument(s.Path) && extract.IsDocument(base.Path); !isFile {
		base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/")+"/"+document, ""
	}
	if page > 0 && strings.EqualFold(filepath.Ext(document), ".pdf") {
		base.Fragment = fmt.Sprintf("page=%d", page)
	}
	return base.String()
}

// sources decides which source, if any, a path belongs to.
type sources struct {
	list    []*Source // innermost first
	dataDir string
}

func newSources(list []Source, dataDir string) sources {
	s := sources{dataDir: dataDir}
	for _, source := range list {
		source.Path = filepath.Clean(source.Path)
		s.list = append(s.list, &source)
	}
	slices.SortStableFunc(s.list, func(a, b *Source) int { return cmp.Compare(len(b.Path), len(a.Path)) })
	return s
}

// below returns path relative to root, which is "" for root itself.
func below(root, path string) (relative string, ok bool) {
	if path == root {
		return "", true
	}
	const separator = string(filepath.Separator)
	return strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator)
}

// owner returns the source of path and its name there, or nil for a path that
// is outside every source, hidden, or the bot's own.
func (s sources) owner(path string) (*Source, string) {
	for _, source := range s.list {
		relative, ok := below(source.Path, path)
		if !ok {
			continue
		}
		name := filepath.ToSlash(relative)
		if s.isOwnData(path) && !s.isOwnData(source.Path) && s.dataDir != source.Path || isHidden(name) {
			break
		}
		return source, cmp.Or(name, filepath.Base(path))
	}
	return nil, ""
}

func (s sources) isOwnData(path string) bool {
	_, inside := below(s.dataDir, path)
	return inside && s.dataDir != ""
}

// isHidden also knows the lock files of Office and the litter of macOS archives.
func isHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") || strings.HasPrefix(part, "~$") || part == "__MACOSX" {
			return true
		}
	}
	return false
}

func (s sources) ownerOfCited(source, document string) *Source {
	at := slices.IndexFunc(s.list, func(s *Source) bool { return s.Name == source })
	if at < 0 || !filepath.IsLocal(filepath.FromSlash(document)) {
		return nil
	}
	if root := s.list[at].Path; document == filepath.Base(root) {
		return s.list[at]
	}
	owner, _ := s.owner(filepath.Join(s.list[at].Path, filepath.FromSlash(document)))
	return owner
}

// resolved returns s with symbolic links followed.
func (s sources) resolved() sources {
	list := make([]Source, len(s.list))
	for i, source := range s.list {
		list[i] = Source{Name: source.Name, Path: resolve(source.Path)}
	}
	return newSources(list, resolve(s.dataDir))
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

// A survey is what a walk of the sources found.
type survey struct {
	sources, targets sources
	stamps           map[string]string // by the path of each document
	unreachable      map[string]error  // by the path of a folder or file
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
			v.stamps[source.Path] = stamp(source.Path, info)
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
			v.stamps[path] = stamp(path, info)
		}
	}
}

// belongs also checks where a link leads, so that it cannot carry a file out
// of another source's roles.
func (v *survey) belongs(source *Source, path, target string) bool {
	if owner, _ := v.sources.owner(path); owner != source {
		return false
	}
	owner, _ := v.targets.owner(target)
	if owner == nil {
		return !v.targets.isOwnData(target)
	}
	return owner.Name == source.Name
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
