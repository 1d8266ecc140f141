package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"footnote/internal/state"
	"footnote/rag"
)

type ingestCommand struct {
	Force bool `help:"Read every file again, changed or not."`
	Prune bool `help:"Also remove what was indexed from folders that are no longer configured."`
}

func (c ingestCommand) Run(ctx context.Context, d *documentSet) error {
	if c.Prune && d.cfg.Overridden {
		return errors.New("--prune with --docs or --db would remove the configured documents; run it without them")
	}
	library, err := d.library()
	if library == nil {
		return cmp.Or(err, errNoDocuments)
	}
	start := time.Now()
	report, err := d.withIngestLock(ctx, func() (rag.Report, error) {
		return d.ingest(ctx, library, rag.IngestOptions{Force: c.Force, Prune: c.Prune})
	})
	for _, notice := range report.Notices {
		fmt.Fprintln(d.stderr, notice.Text)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(d.stdout, "Documents: %d added, %d changed, %d removed, %d unchanged, %d skipped. Pages read: %d. Chunks embedded: %d. Took %v.\n",
		report.Added, report.Changed, report.Removed, report.Unchanged, report.Skipped, report.Pages, report.Embedded,
		time.Since(start).Round(time.Millisecond))
	return err
}

// withIngestLock lets one of the processes that share an index ingest at a time, so
// that the others find the work done. Two at once waste work but do no harm,
// so it goes ahead if the state cannot be reached.
func (d *documentSet) withIngestLock(ctx context.Context, ingest func() (rag.Report, error)) (report rag.Report, err error) {
	if d.cfg.Redis.URL != "" && d.cfg.Weaviate.URL == "" {
		return ingest() // each replica has an index of its own to fill
	}
	store, failed := d.stores.state()
	if failed == nil {
		failed = state.InTurn(ctx, store, "ingest", d.cfg.Chat.TakeoverAfter, func() { report, err = ingest() })
	}
	if failed != nil {
		return ingest()
	}
	return report, err
}

// ingest shows progress on standard error, once it takes long enough to notice.
func (d *documentSet) ingest(ctx context.Context, library *rag.Library, options rag.IngestOptions) (rag.Report, error) {
	var shown progress
	options.Progress = shown.set
	showing, stop := context.WithCancel(ctx)
	var display sync.WaitGroup
	if file, ok := d.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		display.Go(func() { shown.asBar(showing, file) })
	} else {
		display.Go(func() { shown.asLines(showing, d.stderr) })
	}
	report, err := library.Ingest(ctx, options)
	stop()
	display.Wait()
	if errors.Is(err, context.Canceled) {
		err = errors.New("reading the documents was interrupted; the next run goes on from here")
	}
	return report, err
}

// progress is how far an ingest has come.
type progress struct {
	mu          sync.Mutex
	stage       rag.Stage
	done, total int
}

func (p *progress) set(stage rag.Stage, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage, p.done, p.total = stage, done, total
}

func (p *progress) every(ctx context.Context, interval time.Duration, show func(label string, done, total int)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		p.mu.Lock()
		stage, done, total := p.stage, p.done, p.total
		p.mu.Unlock()
		if total > 0 {
			show(fmt.Sprintf("%s documents", stage), done, total)
		}
	}
}

func (p *progress) asLines(ctx context.Context, out io.Writer) {
	p.every(ctx, 5*time.Second, func(label string, done, total int) {
		fmt.Fprintf(out, "%s: %d of %d\n", label, done, total)
	})
}

// asBar ignores errors, since a bar that cannot be drawn harms nothing.
func (p *progress) asBar(ctx context.Context, out io.Writer) {
	var bar *progressbar.ProgressBar
	current := ""
	erase := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer erase()
	p.every(ctx, 300*time.Millisecond, func(label string, done, total int) {
		if label != current {
			erase()
			current, bar = label, progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(label),
				progressbar.OptionShowCount(), progressbar.OptionSetWidth(30), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done)
	})
}
