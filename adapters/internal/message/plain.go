package message

import "strings"

// Join renders each part and sets them apart with blank lines, except for
// those that belong together: a list and its title, a source and its quote.
func Join(parts []Part, render func(Part) string) string {
	var text strings.Builder
	for i, part := range parts {
		if i > 0 {
			text.WriteString(Gap(parts[i-1].Style, part.Style))
		}
		text.WriteString(render(part))
	}
	return text.String()
}

// Gap returns the line breaks that belong between two parts.
func Gap(above, below Style) string {
	listed := func(s Style) bool { return s == Item || s == Quote }
	switch {
	case above == Heading,
		listed(above) && (listed(below) || below == Code),
		above == below && (above == Small || above == Warning):
		return "\n"
	}
	return "\n\n"
}

// Plain writes parts without markup.
func Plain(parts []Part) string { return Join(parts, Part.String) }

// String writes a part without markup.
func (p Part) String() string {
	switch p.Style {
	case Warning:
		return "Warning: " + p.Text
	case Quote:
		return indent("“" + p.Text + "”")
	case Code:
		return indent(p.Text)
	case Grid:
		return indent(strings.TrimSuffix(p.Table.String()+"\n"+p.Table.Caption(), "\n"))
	}
	if p.URL != "" {
		return p.Text + " <" + p.URL + ">"
	}
	return p.Text
}

func indent(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
