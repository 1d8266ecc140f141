package rag

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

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
	// Encoding is that of its text files, such as "windows-1250". Without it,
	// they are Unicode or else Windows-1252.
	Encoding string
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

func isBelow(root, path string) bool {
	_, ok := below(root, path)
	return ok
}

// owner returns the source of path and its name there, or nil for a path that
// is outside every source, hidden, or the bot's own.
func (s sources) owner(path string) (*Source, string) {
	source := s.innermost(path)
	if source == nil {
		return nil, ""
	}
	relative, _ := below(source.Path, path)
	name := filepath.ToSlash(relative)
	if s.isOwnData(path) && !s.isOwnData(source.Path) || isHidden(name) {
		return nil, ""
	}
	return source, cmp.Or(name, filepath.Base(path))
}

func (s sources) encodingOf(path string) string {
	if source := s.innermost(path); source != nil {
		return source.Encoding
	}
	return ""
}

func (s sources) innermost(path string) *Source {
	if at := slices.IndexFunc(s.list, func(source *Source) bool { return isBelow(source.Path, path) }); at >= 0 {
		return s.list[at]
	}
	return nil
}

func (s sources) isOwnData(path string) bool {
	return s.dataDir != "" && isBelow(s.dataDir, path)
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
