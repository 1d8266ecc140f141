package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"footnote/adapters/internal/download"
	"footnote/adapters/internal/intent"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/access"
)

const (
	defaultFileBytes = 25 << 20
	defaultFiles     = 10
	// filesPerDay is how many files of the largest size one person may attach in a day.
	filesPerDay = 20
)

// An Attachment is a file that came with a message.
type Attachment struct {
	Name string `json:"name"`
	Size int64  `json:"size,omitempty"`
	// ID and URL are the platform's own.
	ID  string `json:"id,omitempty"`
	URL string `json:"url,omitempty"`
	// Data is set by a platform that has the content at hand, and so calls Handle.
	Data []byte `json:"-"`
}

// A Downloader is a Platform on which people attach files.
type Downloader interface {
	// Download returns the content, if it has at most limit bytes. Its error is shown to the person.
	Download(ctx context.Context, file Attachment, limit int64) ([]byte, error)
}

// A Completer is a Downloader whose events may give only a file's ID.
type Completer interface {
	// Complete looks the rest up. Its error is shown to the person.
	Complete(ctx context.Context, file Attachment) (Attachment, error)
}

// A FileReader says what attached files hold.
type FileReader interface {
	// ReadsFile reports whether a name is that of a kind of file that it reads.
	ReadsFile(name string) bool
	// DescribeFile's error says why a file cannot be used, and is shown to the person.
	DescribeFile(ctx context.Context, who access.Principal, file agent.File) (summary string, doubts []string, err error)
}

// A fileReceiver takes the files of a message into its conversation.
type fileReceiver struct {
	reader        FileReader // nil if there is none
	conversations conversations
	maxBytes      int64
	maxFiles      int
}

func newFileReceiver(config Config, conversations conversations) fileReceiver {
	return fileReceiver{config.Files, conversations, cmp.Or(config.Limits.FileBytes, defaultFileBytes), cmp.Or(config.Limits.Files, defaultFiles)}
}

// MaxFileBytes is the size of the largest file that may be attached.
func (f *Flow) MaxFileBytes() int64 { return f.messages.files.maxBytes }

func (r fileReceiver) reads(file Attachment) bool {
	return r.reader != nil && r.reader.ReadsFile(plainName(file.Name))
}

// mayRead also holds for a file of which nothing is known yet.
func (r fileReceiver) mayRead(file Attachment) bool { return file.Name == "" || r.reads(file) }

// receive reads an event's files, and reports whether that is all there is to
// do. Otherwise what was read is said above the answer.
func (r fileReceiver) receive(ctx context.Context, j *job) (done bool, err error) {
	c, err := r.conversations.current(ctx, j)
	if err != nil {
		return false, err
	}
	var notes message.Message
	kept, failed := 0, 0
	for _, attachment := range j.event.Files {
		attachment, refusal := complete(ctx, j.platform, attachment)
		if refusal != nil {
			failed++
			notes.Add(message.Warning, fmt.Sprintf("I cannot use a file: %s.", refusal))
			continue
		}
		refusal, err := r.take(ctx, j, &c, attachment, &notes)
		switch {
		case err != nil:
			return false, err
		case refusal == nil:
			kept++
			continue
		case r.reads(attachment): // a screenshot need not hold up the question
			failed++
		}
		notes.Add(message.Warning, fmt.Sprintf("I cannot use %s: %s.", attachment.Name, refusal))
	}
	c.setLastAsker(j.event.who())
	if err := r.conversations.save(ctx, c); err != nil {
		return false, err
	}
	text := strings.TrimSpace(j.event.Text)
	hasQuestion := text != "" && !intent.Pleasantry(text) && intent.CommandIn(text) == intent.None
	if hasQuestion && failed == 0 {
		j.progress.FileNotes = notes.Parts
		return false, nil
	}
	switch {
	case hasQuestion:
		notes.Add(message.Body, "I have not answered, since the answer may depend on that. Please attach it again, or ask without it.")
	case kept > 0:
		notes.Add(message.Body, "Ask away. Only this conversation can use what is attached to it.")
	}
	if _, err := j.post(ctx, Here, notes); err != nil {
		return false, err
	}
	return true, j.finish(ctx)
}

func complete(ctx context.Context, platform Platform, attachment Attachment) (_ Attachment, refusal error) {
	if completer, ok := platform.(Completer); ok && attachment.URL == "" {
		attachment, refusal = completer.Complete(ctx, attachment)
	}
	attachment.Name = plainName(attachment.Name)
	return attachment, refusal
}

// take adds a file to c, in place of one of the same name, and says in notes what it holds.
func (r fileReceiver) take(ctx context.Context, j *job, c *conversation, attachment Attachment, notes *message.Message) (refusal, err error) {
	older := slices.IndexFunc(c.Files, func(f storedFile) bool { return strings.EqualFold(f.Name, attachment.Name) })
	if older < 0 && len(c.Files) >= r.maxFiles && r.reads(attachment) {
		return fmt.Errorf("a conversation holds at most %s; start another, or %s", count(r.maxFiles, "file"), j.platform.Traits().Reset), nil
	}
	data, refusal := r.fetch(ctx, j, attachment)
	if refusal != nil {
		return refusal, ctx.Err()
	}
	used, _, err := j.state.Count(ctx, "attached:"+j.event.who(), int64(len(data)), 24*time.Hour)
	if err != nil || used > filesPerDay*r.maxBytes {
		return fmt.Errorf("you have attached more than %d MB within a day; try again tomorrow", filesPerDay*r.maxBytes>>20), err
	}
	file := newStoredFile(c.name, attachment.Name, data)
	summary, doubts, refusal := r.reader.DescribeFile(ctx, j.reader(), agent.File{
		ID: file.ID, Name: file.Name, Read: func(context.Context) ([]byte, error) { return data, nil },
	})
	if refusal != nil {
		return refusal, ctx.Err()
	}
	if err := r.conversations.files().put(ctx, &file, data); err != nil {
		return nil, err
	}
	said := fmt.Sprintf("I read %s: %s.", file.Name, summary)
	if older >= 0 && c.Files[older].ID != file.ID {
		said += " It replaces the earlier file of that name."
		err = r.conversations.files().remove(ctx, c.name, c.Files[older])
	}
	if older >= 0 {
		c.Files = slices.Delete(c.Files, older, older+1)
	}
	c.Files = append(c.Files, file)
	notes.Add(message.Body, said)
	for _, doubt := range doubts {
		notes.Add(message.Warning, doubt)
	}
	return nil, err
}

func (r fileReceiver) fetch(ctx context.Context, j *job, attachment Attachment) (data []byte, refusal error) {
	downloader, canDownload := j.platform.(Downloader)
	switch {
	case r.reader == nil || attachment.Data == nil && !canDownload:
		return nil, errors.New("files are not read here")
	case !r.reads(attachment):
		return nil, errors.New("only CSV, TSV, xlsx and Parquet tables, and PDF, docx, pptx, HTML, Markdown and text documents are read")
	case max(attachment.Size, int64(len(attachment.Data))) > r.maxBytes:
		refusal = download.ErrTooLarge
	case attachment.Data != nil:
		data = attachment.Data
	default:
		data, refusal = downloader.Download(ctx, attachment, r.maxBytes)
	}
	if errors.Is(refusal, download.ErrTooLarge) {
		return nil, fmt.Errorf("it is larger than %d MB; attach a part of it, or have it added as a database", r.maxBytes>>20)
	}
	return data, refusal
}

// plainName makes a name that is safe as a path, in a prompt and in a message. It keeps the extension.
func plainName(name string) string {
	const longest = 50
	kept := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || strings.ContainsRune(" .,-+()&", r) {
			return r
		}
		return '_'
	}, name[strings.LastIndexAny(name, `/\`)+1:]))
	if len(kept) > longest {
		kept = slices.Concat(kept[:longest/2], []rune("_"), kept[len(kept)-longest/2:])
	}
	return cmp.Or(strings.Trim(string(kept), " ."), "file")
}

// withFileNotes says what was read before an answer, without the doubts that the answer repeats.
func withFileNotes(m message.Message, notes []message.Part, a agent.Answer) message.Message {
	var parts []message.Part
	for _, note := range notes {
		if note.Style == message.Body {
			note.Style = message.Small
		}
		if !slices.Contains(a.Warnings, note.Text) {
			parts = append(parts, note)
		}
	}
	m.Parts = append(parts, m.Parts...)
	return m
}
