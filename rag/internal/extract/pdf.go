package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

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
		if pages[i], err = p.lines(page); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		length := textLength(pages[i])
		if size += length; size > maxText {
			return nil, errTooWordy
		}
		// A scan may carry a stamped page number.
		if length <= 4 && p.hasPicture(page) {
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

// lines returns a page's lines in the order in which they were drawn.
func (p pdf) lines(page requests.Page) (lines []line, err error) {
	loaded, err := p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	handle := loaded.TextPage
	defer func() {
		_, closeErr := p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: handle})
		err = errors.Join(err, closeErr)
	}()
	count, err := p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: handle})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	text, err := p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: handle, Count: count.Count})
	if err != nil {
		return nil, err
	}
	offset := 0 // in UTF-16 units, as pdfium counts
	for raw := range strings.Lines(text.Text) {
		// Where pdfium joined a hyphenated word, the line goes on below.
		for piece := range strings.SplitAfterSeq(raw, softHyphen) {
			if l := (line{text: clean(piece), hyphenated: strings.HasSuffix(piece, softHyphen)}); l.text != "" {
				first := offset + units(piece) - units(strings.TrimLeftFunc(piece, unicode.IsSpace))
				last := offset + units(strings.TrimRightFunc(piece, unicode.IsSpace)) - 1
				l.box = p.boxAt(handle, first)
				l.right = max(l.right, p.boxAt(handle, last).right)
				lines = append(lines, l)
			}
			offset += units(piece)
		}
	}
	return lines, nil
}

const softHyphen = "\ufffe"

func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// boxAt returns the place of a character, or the zero box when pdfium does
// not know it; the text is then kept in the order of drawing.
func (p pdf) boxAt(page references.FPDF_TEXTPAGE, offset int) box {
	char, err := p.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: page, NTextIndex: offset})
	if err != nil {
		return box{}
	}
	found, err := p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: page, Index: char.CharIndex})
	if err != nil {
		return box{}
	}
	r := found.Rect
	return box{left: float64(r.Left), right: float64(r.Right), bottom: float64(r.Bottom), height: math.Abs(float64(r.Top - r.Bottom))}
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
