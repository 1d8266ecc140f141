package extract

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"go.yaml.in/yaml/v3"
)

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

// readMarkdown goes by way of HTML, which Markdown may contain anyway.
func readMarkdown(text string) (*draft, error) {
	var properties map[string]any
	match := frontMatter.FindStringSubmatch(text[:min(len(text), 8<<10)])
	if match != nil && yaml.Unmarshal([]byte(match[1]), &properties) == nil {
		text = text[len(match[0]):]
	}
	var page strings.Builder
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()))
	if err := markdown.Convert([]byte(text), &page); err != nil {
		return nil, errDamaged
	}
	d, err := readHTML(page.String())
	if err != nil {
		return nil, err
	}
	property := func(key string) string {
		if properties[key] == nil {
			return ""
		}
		return clean(fmt.Sprint(properties[key]))
	}
	d.Title, d.Subject, d.Date = property("title"), property("subject"), DateIn(property("date"))
	return d, nil
}
