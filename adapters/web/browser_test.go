package web

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"footnote/adapters/internal/flowtest"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

var gallery = flag.String("gallery", "", "save a screenshot of each page in this folder: light and dark, wide and narrow, with usual and large text")

// explained matches the refusals that a browser logs, and a page puts in words.
var explained = regexp.MustCompile(`status of (400|401|403|404|409|422)`)

// startBrowser runs headless Chromium until t ends.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	ctx, _ = chromedp.NewContext(ctx) // it ends with the allocator
	flowtest.Must(t, chromedp.Do(ctx))
	return ctx
}

// A tab shows the pages of a site. Any error in its console fails the test:
// that is where a browser reports a script's fault or a breach of the policy.
type tab struct {
	*site
	ctx       context.Context
	downloads string
}

func newTab(chromium context.Context, s *site) *tab {
	ctx, closeTab := chromedp.NewContext(chromium)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	b := &tab{s, ctx, s.TempDir()}
	b.do(chromedp.EmulateViewport(1200, 800))
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	flowtest.Must(s, err)
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			isRefusal := explained.MatchString(m.Text)
			if (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) && !isRefusal {
				s.Errorf("in the console: %v", m)
			}
		}
	})
	s.Cleanup(func() {
		closeTab()
		cancel()
		listening.Wait()
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	flowtest.Must(b, chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(path string) { b.Helper(); b.do(chromedp.Navigate(b.url + path)) }

// until waits for an expression to be true, across any reload.
func (b *tab) until(format string, args ...any) {
	b.Helper()
	expression := fmt.Sprintf("Boolean("+format+")", args...)
	for deadline := time.Now().Add(chattest.Patience); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.Fatalf("never true: %s (%v)\n%q", expression, err, text)
		}
	}
}

func matching(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].findLast(e => e.textContent.includes(%[2]q) || e.ariaLabel === %[2]q)", selector, text)
}

// sees waits for an element that holds a text.
func (b *tab) sees(selector, text string) { b.Helper(); b.until("%s", matching(selector, text)) }

// press works a control by keyboard, which fails for one that cannot take the focus.
func (b *tab) press(selector, text string) {
	b.Helper()
	b.focus(selector, text)
	key := " "
	if selector == "a" {
		key = "\r"
	}
	b.do(chromedp.KeyEvent(key))
}

func (b *tab) focus(selector, text string) {
	b.Helper()
	b.until("(e => (e?.focus(), e && e === document.activeElement))(%s)", matching(selector, text))
}

// enter types into the field with a label, and presses Enter.
func (b *tab) enter(label, text string) {
	b.Helper()
	b.focus("input, textarea", label)
	b.until("document.activeElement.select() ?? document.execCommand('insertText', false, %q)", text)
	// Sent as one event, so that a page can cancel the line break as it would a keyboard's.
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13})
	flowtest.Must(b, err)
}

func (b *tab) downloaded(name string) (data []byte) {
	b.Helper()
	chattest.Eventually(b, name+" is downloaded", func() bool {
		data, _ = os.ReadFile(filepath.Join(b.downloads, name))
		return len(data) > 0
	})
	return data
}

// inspect checks what holds for every page, wide and on a phone, with text of the usual size and of twice that.
func (b *tab) inspect(name string) {
	b.Helper()
	b.until("!document.querySelector('img, b') && !window.sprung")
	b.until("performance.getEntriesByType('resource').every(r => r.name.startsWith(location.origin))")
	b.until("[...document.querySelectorAll('button, input, select, textarea')].every(e => e.textContent || e.ariaLabel || e.labels.length)")
	for _, screen := range []struct{ width, text int64 }{{375, 32}, {375, 16}, {1200, 32}, {1200, 16}} {
		_, err := chromedp.Call(b.ctx, page.SetFontSizes, page.SetFontSizesParams{FontSizes: &page.FontSizes{Standard: screen.text}})
		flowtest.Must(b, err)
		b.do(chromedp.EmulateViewport(screen.width, 800))
		b.until("getComputedStyle(document.documentElement).fontSize === '%dpx'", screen.text)
		b.until("document.documentElement.scrollWidth <= %d", screen.width)
		if *gallery != "" {
			b.photograph(fmt.Sprintf("%s-%dpx", name, screen.text), screen.width)
		}
	}
}

func (b *tab) photograph(name string, width int64) {
	height, err := chromedp.Run(b.ctx, chromedp.Evaluate[int64]("document.documentElement.scrollHeight"))
	flowtest.Must(b, err)
	b.do(chromedp.EmulateViewport(width, min(height, 3000)))
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		flowtest.Must(b, err)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		flowtest.Must(b, err)
		b.keep(fmt.Sprintf("%s-%d-%s.png", name, width, scheme), picture)
	}
}

func (b *tab) keep(name string, data []byte) {
	if *gallery != "" {
		flowtest.Must(b, os.WriteFile(filepath.Join(*gallery, name), data, 0o600))
	}
}
