package joblog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	start = "##[group]Run make\necho 'error: only the script says this'\n##[endgroup]\n"
	end   = "##[error]Process completed with exit code 1.\nPost job cleanup.\nfatal: only the clean-up says this\n"
)

// stamped puts a time before each line, as the runner does.
func stamped(clock, text string) string {
	var log strings.Builder
	for line := range strings.Lines(text) {
		log.WriteString("2027-01-04T" + clock + ".1234567Z " + line)
	}
	return log.String()
}

func excerptOf(t *testing.T, log string, began time.Time) []string {
	t.Helper()
	lines, err := Excerpt(strings.NewReader(log), began)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// around returns what a step prints besides its failure: many lines, and errors that it survives.
func around() string {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "10:00:00 ERROR request %d failed, retrying\n", i)
		fmt.Fprintf(&text, "ok   handles error in order %d\nsrc/error.c:%d:1: warning: unused\n", i, i)
	}
	return text.String()
}

func TestEachShapeOfFailureIsFoundAmongNoise(t *testing.T) {
	for _, tc := range []struct{ name, output, want string }{
		{"a verdict and its message", "--- FAIL: TestTotal\n    a_test.go:3: total is 90", ""},
		{"a message and its verdict", "    a_test.go:3: total is 90\n--- FAIL: TestTotal", ""},
		{"a mark and a comparison", "● adds tax\n  Expected: 100\n  Received: 90", ""},
		{"a diagnostic", "a.ts(1,7): error TS2322: not a number", ""},
		{"a file and its errors", "src/a.js\n  1:1  error  'n' is not defined", ""},
		{"a message and its place", "error[E0308]: mismatched types\n --> src/a.rs:2:1", ""},
		{"an exception", "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'price'", "KeyError: 'price'"},
		{"a colon", "thread 'main' panicked at a.rs:1:4:\nno prices", ""},
		{"an annotation", "##[error]Add a changelog entry", "Add a changelog entry"},
		{"colours and progress", "10%\r\x1b[1;31mfatal:\x1b[0m bad revision\r", "fatal: bad revision"},
		{"the workspace", "/home/runner/work/shop/shop/a.c:1:2: error: no", "a.c:1:2: error: no"},
	} {
		got := excerptOf(t, "\ufeff"+stamped("10:00:00", start+around()+tc.output+"\n"+around()+end), time.Time{})
		for want := range strings.Lines(cmp.Or(tc.want, tc.output)) {
			if want = strings.Join(strings.Fields(want), " "); !slices.Contains(got, want) {
				t.Errorf("%s: %q is not in %q", tc.name, want, got)
			}
		}
		if text := strings.Join(got, "\n"); strings.Contains(text, "says this") || strings.Contains(text, "handles error") {
			t.Errorf("%s: noise is in %q", tc.name, got)
		}
	}
}

func TestAStepWithoutAClueIsQuotedFromItsEnd(t *testing.T) {
	got := excerptOf(t, stamped("10:00:00", start+"a\nb\nc\nd\ne\nf\ng\nh\n\nCoverage is 71%\n"+end), time.Time{})
	if want := strings.Split("b,c,d,e,f,g,h,Coverage is 71%", ","); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALineInAnotherScriptIsNotBlank(t *testing.T) {
	got := excerptOf(t, start+"-----\nФайл не найден\n"+end, time.Time{})
	if !slices.Equal(got, []string{"Файл не найден"}) {
		t.Errorf("got %q", got)
	}
}

func TestAStepThatMayFailIsPassedOver(t *testing.T) {
	allowed := stamped("10:00:00", start+"error: optional\n##[error]Process completed with exit code 1.\n")
	log := allowed + stamped("10:00:05", start+"error: required\n"+end)
	got := excerptOf(t, log, time.Date(2027, 1, 4, 10, 0, 5, 0, time.UTC))
	if !slices.Equal(got, []string{"error: required"}) {
		t.Errorf("got %q", got)
	}
}

func TestReadingStopsAtTheEndOfTheFailedStep(t *testing.T) {
	broken := iotest.ErrReader(errors.New("connection reset"))
	got, err := Excerpt(io.MultiReader(strings.NewReader(start+"error: no\n"+end), broken), time.Time{})
	if err != nil || len(got) != 1 {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Excerpt(io.MultiReader(strings.NewReader(start+"error: no\n"), broken), time.Time{}); err == nil {
		t.Errorf("a log that broke off gave %q", got)
	}
}

func TestALongLineIsCutAndDoesNotHideTheNext(t *testing.T) {
	long := "error: " + strings.Repeat("word ", 50_000) + "\n"
	got := excerptOf(t, start+long+"KeyError: 'price'\n"+end, time.Time{})
	if len(got) != 2 || utf8.RuneCountInString(got[0]) != MaxWidth || got[1] != "KeyError: 'price'" {
		t.Errorf("got %q", got)
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(stamped("10:00:00", "--- FAIL: TestTotal\n    a_test.go:3: got 1\n\x1b[31mKeyError: 'x'\x1b\n 2 failed\n"))
	f.Add("a.c:1:2: error: \xff\x00\n --> a.rs:1:1\n10:00:00 ERROR token=abc can't\r\u202e")
	f.Fuzz(func(t *testing.T, output string) {
		lines := excerptOf(t, start+output+"\n"+end, time.Time{})
		if len(lines) > MaxLines {
			t.Errorf("%d lines", len(lines))
		}
		for _, line := range lines {
			isPrintable := utf8.ValidString(line) && !strings.ContainsFunc(line, unicode.IsControl)
			if line == "" || !isPrintable || utf8.RuneCountInString(line) > MaxWidth {
				t.Errorf("the line %q", line)
			}
		}
	})
}

// BenchmarkExcerpt reads logs of 100 MB, and reports the most heap that was in use.
func BenchmarkExcerpt(b *testing.B) {
	for name, text := range map[string]string{
		"ordinary":    stamped("10:00:00", around()+strings.Repeat("tests/test_cart.py::test_adds_the_tax PASSED    [ 50%]\n", 900)),
		"only errors": stamped("10:00:00", strings.Repeat("src/cart.c:12:5: error: expected a value, got nothing\n", 900)),
		"one line":    strings.Repeat("error: ", 10_000),
	} {
		b.Run(name, func(b *testing.B) {
			const size = 100 << 20
			b.SetBytes(size)
			body := &repeater{text: text}
			for b.Loop() {
				log := io.MultiReader(strings.NewReader(start), io.LimitReader(body, size), strings.NewReader("\n"+end))
				if lines, err := Excerpt(log, time.Time{}); err != nil || len(lines) == 0 {
					b.Fatal(lines, err)
				}
			}
			b.ReportMetric(float64(body.peakHeap)/(1<<20), "peak-heap-MB")
		})
	}
}

// A repeater reads a text over and over. It looks at the heap each time round.
type repeater struct {
	text     string
	offset   int
	peakHeap uint64
}

func (r *repeater) Read(p []byte) (int, error) {
	if r.offset == 0 {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		r.peakHeap = max(r.peakHeap, heap[0].Value.Uint64())
	}
	n := copy(p, r.text[r.offset:])
	r.offset = (r.offset + n) % len(r.text)
	return n, nil
}
