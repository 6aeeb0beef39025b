// Package browser tests the demo's page and the dashboard in headless Chromium. It is a
// module of its own, so that chromedp stays out of pager's go.mod.
package browser

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// binary is the path of pager, built from this checkout.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pager-browser")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "pager")
	build := exec.Command("go", "-C", "../../..", "build", "-buildvcs=false", "-o", binary, "./cmd/pager")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("build pager: %v\n%s", err, output)
	}
	m.Run()
}

// A browser is a tab in headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1200, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t: t, ctx: ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// until evaluates an expression until it is true. Unlike chromedp's own waits, it
// bears with a page that is being left or redrawn.
func (b browser) until(expression string) {
	b.t.Helper()
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && `+expression)); ok {
			return
		}
	}
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("never true: %s\nThe page (%v):\n%s", expression, err, text)
}

func elementWith(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q))`, selector, text)
}

func (b browser) see(selector, text string) {
	b.t.Helper()
	b.until(elementWith(selector, text) + ".checkVisibility()")
}

func (b browser) click(selector, text string) {
	b.t.Helper()
	b.until("(" + elementWith(selector, text) + ".click(), true)")
}

func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// openDemo runs "pager demo --serve" until the test ends, and goes where it says.
func (b browser) openDemo() {
	cmd := exec.Command(binary, "demo", "--serve", "--listen", "127.0.0.1:0")
	cmd.Stderr = b.t.Output()
	out, err := cmd.StdoutPipe()
	if err != nil {
		b.t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() {
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			b.t.Error(err)
		}
		if err := cmd.Wait(); err != nil {
			b.t.Errorf("the demo ended with %v", err)
		}
	})
	line, _ := bufio.NewReader(out).ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(line), "The demo is at ")
	if !ok {
		b.t.Fatalf("the demo says %q", line)
	}
	b.do(chromedp.Navigate(address))
}

// closeIssue presses Close and Completed on the issue that the demo begins with.
func (b browser) closeIssue() {
	b.t.Helper()
	b.click("nav a", "Checkout fails")
	b.see("nav [aria-current]", "Checkout fails")
	b.click("article button", "Close")
	b.see("article button", "Completed")
	time.Sleep(item.DoubleTap)
	b.click("article button", "Completed")
}

func TestBrowserPressesAButtonInTheDemo(t *testing.T) {
	b := newBrowser(t)
	b.openDemo()
	b.closeIssue()
	b.see("article", "Closed by maintainer")
	b.see("nav a", "✅ shop#1")
}

func TestBrowserRepliesInTheDemo(t *testing.T) {
	b := newBrowser(t)
	b.openDemo()
	b.until("(" + elementWith("article", "Checkout fails") + `.querySelector("[data-reply]").click(), true)`)
	b.fill("#say [name=text]", "Which browser?\r")
	b.click("article button", "Post")
	b.see("article", "pressed Post")
}

func TestBrowserKeepsTypedLinesAndExpandsAQuote(t *testing.T) {
	const message = "#say [name=text]"
	b := newBrowser(t)
	b.openDemo()
	b.fill(message, "one")
	for _, word := range []string{"two", "three"} {
		b.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierShift)))
		b.fill(message, word)
	}
	b.click("nav a", "Checkout fails")
	b.see("nav [aria-current]", "Checkout fails")
	b.until(fmt.Sprintf(`document.querySelector(%q).value == "one\ntwo\nthree"`, message))
	b.fill(message, "\r")
	b.see("article.own", "one\ntwo\nthree")

	b.fill("#happen [name=text]", strings.Repeat("long words ", 22))
	b.click("aside button", "Comment")
	b.see("article", "long words")
	b.click("aside button", "Comment") // with several comments to show, the card has less room for each
	quote := elementWith(".expandable_blockquote > span", "long words")
	b.until("(e => e.scrollHeight > e.clientHeight)(" + quote + ")")
	b.click(".expandable_blockquote", "long words")
	time.Sleep(700 * time.Millisecond) // the page has refreshed itself by then
	b.see("[aria-expanded=true]", "long words")
}

func TestBrowserStopsARunInTheDashboard(t *testing.T) {
	b := newBrowser(t)
	b.openDemo()
	b.click("aside button", "Break GitHub")
	b.see("aside button", "Mend GitHub")
	b.closeIssue()
	b.see("#toast", "Closing")

	b.click("a", "Dashboard")
	b.click("nav a", "Runs")
	b.click("main a", "close")
	b.click("button", "Stop")
	b.see("h1", "stop") // "stopping" until its clean-up has ended

	b.do(chromedp.Evaluate[chromedp.Void](`location.pathname = "/"`))
	b.see("article", "it was stopped")
}

func TestBrowserDoubleClickOnRetryDoesNotStopTheRun(t *testing.T) {
	b := newBrowser(t)
	db, err := store.Open(filepath.Join(t.TempDir(), "pager.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	engine := flow.New(db, flow.Config{Logger: slog.New(slog.DiscardHandler)})
	var tried atomic.Bool
	failsThenWaits, err := flow.Define(engine, flow.Spec[int]{Name: "close"}, func(ctx context.Context, n int) (int, error) {
		return n, flow.Do(ctx, "call", func(ctx context.Context) error {
			if !tried.Swap(true) {
				return flow.NoRetry(errors.New("refused"))
			}
			<-ctx.Done()
			return ctx.Err()
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { _ = engine.Run(ctx) }) // the page would show that it is not running
	run, err := failsThenWaits.Start(ctx, 1)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	api := web.API{Records: records.New(db, slog.Default()), Engine: engine, Policy: func() item.Policy { return item.Policy{} }}
	web.Dashboard{API: api}.Mount(mux, "token")
	server := httptest.NewServer(mux)
	defer server.Close()

	b.do(chromedp.Navigate(server.URL + "/runs/" + run.ID))
	b.fill("[name=token]", "token\r")
	b.see("button", "Retry")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](
		`(r => [r.right - 20, r.top + 20])(document.querySelector("main button").getBoundingClientRect())`))
	if err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.see("button", "Stop")
	b.until(fmt.Sprintf(`document.elementFromPoint(%f, %f).tagName != "BUTTON"`, at[0], at[1]))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.do(chromedp.Navigate(server.URL + "/runs/" + run.ID))
	if now, err := engine.Inspect(run.ID); err != nil || now.Status.Ended() {
		t.Errorf("after a double click on Retry the run is %s (%v)", now.Status, err)
	}
}

func TestBrowserShowsAScriptInATitleAsText(t *testing.T) {
	const title = `<script>document.title="ran"</script><img src=x onerror='document.title="ran"'>`
	b := newBrowser(t)
	staysText := func(selector string) {
		t.Helper()
		b.see(selector, title)
		b.until(`document.title != "ran" && !document.querySelector("body script, body img")`)
	}
	b.openDemo()
	b.fill("#happen [name=text]", title)
	b.click("aside button", "Issue")
	staysText("article .text")
	b.click("a", "Dashboard")
	b.click("nav a", "Items")
	staysText(".title")
}

func TestBrowserFindsAnItemAndFitsAPhone(t *testing.T) {
	b := newBrowser(t)
	fitsThePhone := func() {
		t.Helper()
		b.until(`innerWidth == 360 && document.documentElement.scrollWidth <= innerWidth`)
	}
	b.openDemo()
	b.click("a", "Dashboard")
	b.do(chromedp.EmulateViewport(360, 740))
	b.see("figure", "The last week")
	fitsThePhone()
	b.click("nav a", "Items")
	b.see("h1", "Items")
	b.fill("[name=q]", "empty CART\r")
	b.see(".total b", "1 item")
	fitsThePhone()
	b.click("a", "History")
	b.see("h2", "What happened")
	fitsThePhone()
	b.click("a", "← Items")
	b.until(`document.querySelector("[name=q]").value == "empty CART"`)
	b.click("nav a", "Runs")
	b.see("h1", "Runs")
	fitsThePhone()
}

func TestBrowserSignsInAndOut(t *testing.T) {
	b := newBrowser(t)
	stage := demo.NewStage(t.TempDir(), slog.New(slog.DiscardHandler))
	if err := stage.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := stage.Stop(); err != nil {
			t.Error(err)
		}
	}()
	server := httptest.NewServer(stage.Pager.Handler())
	defer server.Close()

	b.do(chromedp.Navigate(server.URL + "/items"))
	b.fill("[name=token]", stage.Pager.Config.Admin.Token.Reveal()+"\r")
	b.see("main", "Nothing needs you")
	b.until(`document.cookie == "" && location.search == "" && document.styleSheets[0].cssRules.length > 0`)
	b.click("button", "Sign out")
	b.see("h1", "Sign in")
}
