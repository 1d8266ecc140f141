package main

import (
	"context"
	"fmt"

	"footnote/rag"
)

type extractCommand struct {
	File string `arg:"" help:"A PDF, docx, pptx, HTML, Markdown or text file."`
}

func (c extractCommand) Run(ctx context.Context, a *app) error {
	text, warning, err := a.reading().Extract(ctx, c.File)
	if err != nil {
		return err
	}
	if warning != "" {
		fmt.Fprintf(a.stderr, "In %s, %s.\n", c.File, warning)
	}
	_, err = fmt.Fprint(a.stdout, text)
	return err
}

// readFilesCommand is the child process in which the bot reads files.
type readFilesCommand struct{}

func (readFilesCommand) Run(ctx context.Context, a *app) error {
	return rag.ServeReading(ctx, a.stdin, a.stdout)
}
