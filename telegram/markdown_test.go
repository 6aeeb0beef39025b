package telegram_test

import (
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/pager/pager/telegram"
)

var markdownCases = []struct {
	name, src string
	want      telegram.HTML
}{
	{"styles", "**a** *b* ~~c~~ `d<e>`", "<b>a</b> <i>b</i> <s>c</s> <code>d&lt;e&gt;</code>"},
	{"template", "<!-- Say\n\nwhat -->\r\n### Steps\r\n\r\n\r\none <!-- x --> two\r\nthree\r\n\r\n\r\nend",
		"<b>Steps</b>\none two\nthree\n\nend"},
	{"only a comment", "<!-- never closed\n\ntext", ""},
	{"generics", "Vec<T> and Box<B>\n\n<Widget>", "Vec&lt;T&gt; and Box&lt;B&gt;\n\n&lt;Widget&gt;"},
	{"layout", "<details>\n<summary>Log &amp; more</summary>\n\none<br>two <img src=\"x\">\n</details>",
		"▸ Log &amp; more\none\ntwo [image]"},
	{"lists", "a\n- b\n  - c\n- [x] d\n- [ ] e\n\n3. f\n\n4. g\n\nh", "a\n\n• b\n◦ c\n☑ d\n☐ e\n\n3. f\n4. g\n\nh"},
	{"code block", "```go\nif a < b {\n\t@name\n\n\n}\n```\nend", "<pre>if a &lt; b {\n    @name\n\n}</pre>\n\nend"},
	{"quotation", "> a\n> > b", "<i>a</i>\n\n<i>b</i>"},
	{"links", "[`a`](https://example.com/?a&amp;b) [b](../b) [c](tg://user?id=1)",
		`<a href="https://example.com/?a&amp;b">a</a> b c`},
	{"bare link", "www.example.com a@example.com", `<a href="http://www.example.com">www.example.com</a> a@example.com`},
	{"image", "![](https://example.com/a.png)", `<a href="https://example.com/a.png">[image]</a>`},
	{"badge", "[![CI](https://example.com/a.svg)](https://example.com/ci)", `<a href="https://example.com/ci">[CI]</a>`},
	{"code in bold", "**a `b`**", "<b>a </b><code>b</code>"},
	{"table", "| a | b |\n|---|---|\n| 1 | 2 |", "<b>a | b</b>\n1 | 2"},
	{"escapes", `\*a\* &copy; \&amp; ` + "`\\*`", `*a* © &amp;amp; <code>\*</code>`},
	{"pasted image", `<img width="9" alt="Cart" src="https://example.com/a.png" />`,
		`<a href="https://example.com/a.png">[Cart]</a>`},
	{"HTML link", `See <a href="https://example.com/">the <b>docs</b></a>`,
		`See <a href="https://example.com/">the </a><a href="https://example.com/"><b>docs</b></a>`},
	{"HTML table", "<table><tr><td>a</td><td>b</td></tr>\n<tr><td>1</td><td>2</td></tr></table>", "a | b\n1 | 2"},
	{"HTML code", "<pre>a &lt; b\n  c</pre>", "<pre>a &lt; b\n  c</pre>"},
	{"shortcodes", ":bug::+1: `:bug:` :shipit: 12:100:45", "🐛👍 <code>:bug:</code> :shipit: 12:100:45"},
	{"alert", "> [!WARNING]\n> It deletes files", "<b>⚠️ Warning</b>\nIt deletes files"},
	{"suggestion", "```suggestion\nx := 1\n```", "<b>Suggested change:</b>\n<pre>x := 1</pre>"},
	{"empty suggestion", "```suggestion\n```", "<b>Suggested change: remove these lines</b>"},
	{"mention in parts", "@**name** &#64;name @<!-- -->name", "@\u2060<b>name</b> @\u2060name @\u2060name"},
}

func TestMarkdown(t *testing.T) {
	for _, tc := range markdownCases {
		if got := telegram.Markdown(tc.src, 500); got != tc.want {
			t.Errorf("%s:\n got %q\nwant %q", tc.name, got, tc.want)
		}
	}
}

func TestWhatDoesNotFitItsRowsIsInAnExpandableQuote(t *testing.T) {
	sentence := telegram.HTML("These are words that fill one row.")
	for src, want := range map[string]telegram.HTML{
		"a\nb\nc\nd":    "<blockquote>a\nb\nc\nd</blockquote>",
		"a\nb\nc\nd\ne": "<blockquote>a</blockquote>\n<blockquote expandable>b\nc\nd\ne</blockquote>",
		strings.Repeat(string(sentence)+" ", 5): telegram.Quote(sentence) + "\n" +
			telegram.ExpandableQuote(telegram.Join(" ", sentence, sentence, sentence, sentence)),
	} {
		if got := telegram.QuoteMarkdown(src, 500, 4); got != want {
			t.Errorf("%q:\n got %q\nwant %q", src, got, want)
		}
	}
	if got := telegram.QuoteMarkdown(strings.Repeat("a\n", 300), 1000, 4).Visible(); strings.Count(got, "\n") > 40 {
		t.Errorf("300 lines give %d", strings.Count(got, "\n"))
	}
}

func TestMarkdownIsCutBeforeMarkup(t *testing.T) {
	for src, want := range map[string]telegram.HTML{
		"**a<b & c<d & e**":        "<b>a&lt;b &amp; c&lt;…</b>",
		"https://example.com/long": `<a href="https://example.com/long">https://…</a>`,
		"see /usr/bin/env":         "see /\u2060us…",
		"123456789 <br>":           "123456789",
	} {
		if got := telegram.Markdown(src, 9); got != want {
			t.Errorf("Markdown(%q, 9) = %q, want %q", src, got, want)
		}
	}
}

// checkMarkdown holds the conversion of src to all that is promised of it.
func checkMarkdown(t rapid.TB, src string, limit int) {
	t.Helper()
	h := telegram.Markdown(src, limit)
	shown := parseAsMereText(t, telegram.Quote(h))
	entities, urlBytes := shown.Find("bold", "italic", "strikethrough", "code", "pre", "text_link"), 0
	for _, e := range entities {
		urlBytes += len(e.URL)
	}
	if n := utf8.RuneCountInString(h.Visible()); n > limit || len(entities) > 40 || urlBytes > 3000 {
		t.Fatalf("%d characters of %d, %d entities, %d bytes of URLs in %q", n, limit, len(entities), urlBytes, h)
	}
	parseAsMereText(t, telegram.QuoteMarkdown(src, limit, 4))
	if h != "" && shown.Text == "" {
		t.Fatalf("%q shows nothing", h)
	}
}

func TestAnyMarkdownFitsInAQuote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkMarkdown(t, trickyText().Draw(t, "src"), rapid.IntRange(0, 200).Draw(t, "limit"))
	})
}

func FuzzMarkdown(f *testing.F) {
	for _, tc := range markdownCases {
		f.Add(tc.src, uint8(40))
	}
	f.Fuzz(func(t *testing.T, src string, limit uint8) {
		checkMarkdown(t, src, int(limit))
		parseAsMereText(t, telegram.Escape(src))
	})
}

// hugeMarkdown returns the inputs that cost a Markdown parser most, each of 60,000 bytes or so.
func hugeMarkdown() map[string]string {
	inputs := map[string]string{
		"wide table": strings.Repeat("a|", 1500) + "\n" + strings.Repeat("-|", 1500) + strings.Repeat("\na", 27000),
	}
	for _, unit := range []string{
		">", "+ ", "[", "![", "[a](", "*a ", "*a _b", "**a** ", "`@name` ", "@ab ", "<a ", "x<!--", "a\n", "\u0301",
		"[a](https://example.com/" + strings.Repeat("x", 300) + ") ",
	} {
		inputs[unit[:min(len(unit), 8)]] = strings.Repeat(unit, 60000/len(unit))
	}
	return inputs
}

func TestHugeMarkdownIsBounded(t *testing.T) {
	for name, src := range hugeMarkdown() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		telegram.Markdown(src, 3000)
		runtime.ReadMemStats(&after)
		checkMarkdown(t, src, 3000)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 64 {
			t.Errorf("%q: allocated %d MiB", name, used)
		}
	}
}

func BenchmarkHugeMarkdown(b *testing.B) {
	for name, src := range hugeMarkdown() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				telegram.Markdown(src, 3000)
			}
		})
	}
}
