package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const engineMemory = 1 << 30

// engine is pdfium as WebAssembly. Compiling it takes seconds, so a process
// does that once, for its first PDF.
var engine struct {
	once sync.Once
	pool pdfium.Pool
	err  error
}

func startEngine(cacheDir string) (pdfium.Pool, error) {
	engine.once.Do(func() {
		config := wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(engineMemory >> 16)
		if cacheDir != "" {
			// Without a cache the start is only slower.
			if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
				config = config.WithCompilationCache(cache)
			}
		}
		engine.pool, engine.err = webassembly.Init(webassembly.Config{
			MaxTotal:      runtime.GOMAXPROCS(0),
			RuntimeConfig: config,
			FSConfig:      wazero.NewFSConfig(), // the default would mount the whole file system
			Stdout:        io.Discard,
			Stderr:        io.Discard,
		})
	})
	return engine.pool, engine.err
}

func readPDF(ctx context.Context, cacheDir string, data []byte) (*draft, error) {
	pool, err := startEngine(cacheDir)
	if err != nil {
		return nil, fmt.Errorf("cannot start the PDF engine: %w; delete %s and try again", err, cacheDir)
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot start the PDF engine: %w", err)
	}
	defer instance.Close()
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, errEncrypted
	} else if err != nil {
		return nil, errDamaged
	}
	d, err := pdf{instance, opened.Document}.read(ctx)
	if err != nil {
		return nil, asUnreadable(err)
	}
	return d, nil
}

type pdf struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
}

func (p pdf) read(ctx context.Context) (*draft, error) {
	count, err := p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: p.document})
	if err != nil {
		return nil, err
	}
	if count.PageCount > MaxPages {
		return nil, errTooLong
	}
	pages := make([][]line, count.PageCount)
	var imagePages []int
	size := 0
	for i := range pages {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: i}}
		pages[i], err = p.lines(page)
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		length := textLength(pages[i])
		size += length
		if size > maxText {
			return nil, errTooWordy
		}
		// A scan may carry a stamped page number.
		if length <= 4 && p.hasPicture(page) || isGibberish(pages[i]) {
			imagePages, pages[i] = append(imagePages, i+1), nil
		}
	}
	d := layOut(pages)
	d.ImagePages = imagePages
	if title, err := p.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: p.document, Tag: "Title"}); err == nil {
		d.Declared = clean(title.Value)
	}
	return d, nil
}

// lines returns a page's lines in reading order.
func (p pdf) lines(page requests.Page) (lines []line, err error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	defer func() {
		_, closeErr := p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
		err = errors.Join(err, closeErr)
	}()
	drawn, err := (&textPage{Pdfium: p.Pdfium, handle: loaded.TextPage}).words(page)
	return readingOrder(drawn), err
}

// isGibberish is true of text in a font that does not say which letters its
// shapes stand for. It comes out as punctuation, and is as good as a picture.
func isGibberish(lines []line) bool {
	letters, odd := 0, 0
	for _, l := range lines {
		for _, r := range l.text {
			if unicode.IsLetter(r) {
				letters++
			} else if strings.ContainsRune(`!"#&';<>?@`, r) {
				odd++
			}
		}
	}
	return odd >= 20 && odd > letters
}

// hasPicture counts many paths as a picture too: that is text turned into outlines.
func (p pdf) hasPicture(page requests.Page) bool {
	count, err := p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || count.Count > 50 {
		return err == nil
	}
	for i := range count.Count {
		object, err := p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			continue
		}
		kind, err := p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err == nil && (kind.Type == enums.FPDF_PAGEOBJ_IMAGE || kind.Type == enums.FPDF_PAGEOBJ_FORM) {
			return true
		}
	}
	return false
}
