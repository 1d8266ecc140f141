package adapters

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent"
	"footnote/internal/answer"
	"footnote/internal/state"
)

// A storedFile is a conversation's note of a file. The content is in the shared
// state in pieces, so that it survives a restart and every replica has it.
type storedFile struct {
	// ID stands for the content, the name and the conversation that it was attached to.
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int    `json:"size"`
	// Expires is when the pieces do.
	Expires time.Time `json:"expires"`
}

func newStoredFile(conversation, name string, data []byte) storedFile {
	return storedFile{ID: fmt.Sprintf("%s%.16x", filePrefix(conversation, name), sha256.Sum256(data)), Name: name, Size: len(data)}
}

func filePrefix(conversation, name string) string {
	return fmt.Sprintf("%.8x-", sha256.Sum256([]byte(conversation+"\n"+name)))
}

// goneFile stands for a file of which only the name is known.
func goneFile(name string) storedFile { return storedFile{Name: name, Size: 1} }

func (f storedFile) pieces() int { return (f.Size + state.MaxValue - 1) / state.MaxValue }

func (f storedFile) pieceKey(i int) string { return fmt.Sprintf("file:%s:%d", f.ID, i) }

// A fileStore keeps the content of files for as long as their conversations.
type fileStore struct {
	state store
	ttl   time.Duration
}

func (cs conversations) files() fileStore { return fileStore{cs.state, cs.ttl} }

var errFileGone = errors.New("it is no longer kept; please attach it again")

// put keeps the content an eighth longer than a conversation, so that it need
// not be written again with every message.
func (s fileStore) put(ctx context.Context, f *storedFile, data []byte) error {
	keep := s.ttl + s.ttl/8
	f.Expires = time.Now().Add(keep)
	for i, piece := range slices.Collect(slices.Chunk(data, state.MaxValue)) {
		if err := s.state.Set(ctx, f.pieceKey(i), piece, keep); err != nil {
			return fmt.Errorf("save an attached file: %w", err)
		}
	}
	return nil
}

func (s fileStore) get(ctx context.Context, f storedFile) ([]byte, error) {
	data := make([]byte, 0, f.Size)
	for i := range f.pieces() {
		piece, err := s.state.Get(ctx, f.pieceKey(i))
		if err != nil {
			return nil, fmt.Errorf("read an attached file: %w", err)
		}
		data = append(data, piece...)
	}
	if len(data) != f.Size {
		return nil, errFileGone
	}
	return data, nil
}

// renew makes files last as long as a conversation that is being saved, and returns those that are left.
func (s fileStore) renew(ctx context.Context, files []storedFile) (left []storedFile, err error) {
	for _, f := range files {
		if time.Until(f.Expires) < s.ttl {
			data, err := s.get(ctx, f)
			if errors.Is(err, errFileGone) {
				continue
			}
			if err == nil {
				err = s.put(ctx, &f, data)
			}
			if err != nil {
				return nil, err
			}
		}
		left = append(left, f)
	}
	return left, nil
}

// remove deletes the files that were attached to a conversation, but not those that it took over from another.
func (s fileStore) remove(ctx context.Context, conversation string, files ...storedFile) (err error) {
	for _, f := range files {
		if !strings.HasPrefix(f.ID, filePrefix(conversation, f.Name)) {
			continue
		}
		for i := range f.pieces() {
			err = errors.Join(err, s.state.Delete(ctx, f.pieceKey(i)))
		}
	}
	return err
}

// attached returns the files that a question in c may use. One that is asked
// privately in a thread also has the thread's.
func (cs conversations) attached(ctx context.Context, j *job, c conversation) (files []agent.File, err error) {
	var thread conversation
	if name := j.event.conversation(false); name != c.name {
		if _, err := cs.state.load(ctx, conversationKey(name), &thread); err != nil {
			return nil, err
		}
	}
	for _, f := range slices.Concat(c.Files, thread.Files) {
		if slices.ContainsFunc(files, func(known agent.File) bool { return strings.EqualFold(known.Name, f.Name) }) {
			continue
		}
		files = append(files, agent.File{ID: f.ID, Name: f.Name, Read: func(ctx context.Context) ([]byte, error) {
			data, err := cs.files().get(ctx, f)
			if err != nil && !errors.Is(err, errFileGone) { // it may name the store's host
				j.log.Error("cannot fetch an attached file", "error", err)
				return nil, errors.New("it cannot be fetched just now; please ask again")
			}
			return data, err
		}})
	}
	return files, nil
}

// Files returns those that are kept for an event's conversation.
func (f *Flow) Files(ctx context.Context, e Event) ([]agent.File, error) {
	j, err := f.newJob(e, 1)
	if err != nil {
		return nil, err
	}
	cs, c := f.messages.conversations, conversation{name: e.conversation(j.private())}
	if _, err := cs.state.load(ctx, conversationKey(c.name), &c); err != nil {
		return nil, err
	}
	return cs.attached(ctx, j, c)
}

// filesCitedIn returns the files that an answer rests on, for a thread that starts from it.
func (cs conversations) filesCitedIn(ctx context.Context, a agent.Answer) ([]storedFile, error) {
	var origin conversation
	_, err := cs.state.load(ctx, conversationKey(a.Conversation), &origin)
	cited := answer.AttachedFiles(a)
	return slices.DeleteFunc(origin.Files, func(f storedFile) bool { return !slices.Contains(cited, f.Name) }), err
}
