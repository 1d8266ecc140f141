package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
)

// maxLineBytes is far above any question that is accepted, so what is cut from
// a longer line cannot make it acceptable.
const maxLineBytes = 1 << 16

// eachQuestion calls handle with the question that words spell or, when that
// is "-", with each line of standard input, blank ones too.
func (a *app) eachQuestion(ctx context.Context, words []string, handle func(question string) error) error {
	if question := strings.Join(words, " "); question != "-" {
		return handle(question)
	}
	input := bufio.NewReaderSize(a.stdin, maxLineBytes)
	for ctx.Err() == nil {
		line, more, err := input.ReadLine()
		question := strings.TrimPrefix(string(line), "\uFEFF")
		for more && err == nil {
			_, more, err = input.ReadLine()
		}
		if errors.Is(err, io.EOF) && line == nil {
			return nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := handle(question); err != nil {
			return err
		}
	}
	return ctx.Err()
}
