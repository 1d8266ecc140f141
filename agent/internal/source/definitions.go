package source

import (
	"context"
	"errors"
	"slices"
	"time"

	"footnote/agent/internal/schema"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/catalog"
)

// An overlay is a catalog with the approved definitions laid over it.
type overlay struct {
	definitions  []answer.Definition
	base, merged *catalog.File
}

// SetDefinitions replaces the definitions that views add to the catalog.
func (s *Source) SetDefinitions(definitions []answer.Definition) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Equal(definitions, s.taught.definitions) {
		return
	}
	s.taught = overlay{definitions: definitions}
	for rights, view := range s.views {
		view.checked = time.Time{}
		s.views[rights] = view
	}
}

// withDefinitions returns the same File until either part changes, so that views stay cached.
func (s *Source) withDefinitions(file *catalog.File) *catalog.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taught.base != file {
		s.taught.base, s.taught.merged = file, file.With(s.taught.definitions...)
	}
	return s.taught.merged
}

// TryDefinition returns the mistake that a definition would add to who's view.
func (s *Source) TryDefinition(ctx context.Context, who access.Principal, d answer.Definition) error {
	in, err := s.inputs(ctx, who)
	if err != nil {
		return s.PublicError(err)
	}
	known := schema.Build(in).Faults
	in.Catalog = in.Catalog.With(d)
	for _, fault := range schema.Build(in).Faults {
		if !slices.ContainsFunc(known, func(old error) bool { return old.Error() == fault.Error() }) {
			return errors.Unwrap(fault) // without its place in a file that does not hold it
		}
	}
	return nil
}

// MentionsClosed reports whether text names a table or column that who may not see.
func (s *Source) MentionsClosed(ctx context.Context, who access.Principal, text string) (bool, error) {
	whole, err := s.Schema(ctx, Inspector)
	if err != nil {
		return false, err
	}
	visible, err := s.Schema(ctx, who)
	if err != nil {
		return false, err
	}
	return len(visible.Tables) == 0 || schema.MentionsClosed(whole, visible, text), nil
}
