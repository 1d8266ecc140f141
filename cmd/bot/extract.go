package main

import (
	"context"
	"fmt"

	"footnote/rag"
)

type extractCommand struct {
	File string `arg:"" help:"A PDF, docx, pptx, HTML, Markdown or text file."`
}

func (c extractCommand) Run(ctx context.Context, d *documentSet) error {
	text, warning, err := d.reading().Extract(ctx, c.File)
	if err != nil {
		return err
	}
	if warning != "" {
		fmt.Fprintf(d.stderr, "In %s, %s.\n", c.File, warning)
	}
	_, err = fmt.Fprint(d.stdout, text)
	return err
}

// readFilesCommand is the child process in which the bot reads files.
type readFilesCommand struct{}

func (readFilesCommand) Run(ctx context.Context, e *env) error {
	return rag.ServeReading(ctx, e.stdin, e.stdout)
}
