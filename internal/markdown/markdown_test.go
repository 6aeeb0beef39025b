package markdown

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const gmailReply = "Still broken.\r\n\r\nOn Mon, Jan 4, 2027 at 3:12 PM Ann ***@***.***>\r\nwrote:\r\n\r\n" +
	"> @bob can you look?\r\n>\r\n> —\r\n> Reply to this email directly, view it on GitHub\r\n" +
	"> <https://github.com/acme/shop/issues/1>, or unsubscribe\r\n" +
	"> <https://github.com/notifications/unsubscribe-auth/SECRET>\r\n> .\r\n\r\n\r\n-- \r\nCy, @cy on the web\r\n"

const unquotedMessage = "\n\n@bob can you look?\n\n—\n" +
	"Reply to this email directly, view it on GitHub<https://github.com/acme/shop>, " +
	"or unsubscribe<https://github.com/notifications/unsubscribe-auth/SECRET>."

// stored returns the lines that are read back from a comment's excerpt.
func stored(src string) string {
	var lines []string
	for _, line := range Parse(ParseComment(src).Excerpt()) {
		lines = append(lines, line.Text())
	}
	return strings.Join(lines, "\n")
}

var excerptCases = []struct{ name, src, want string }{
	{"issue form",
		"### Checks\n\n" + strings.Repeat("- [x] I have searched the issues\n", 5) + "\n### Logs\n\n_No response_\n\n" +
			"### Version\n\n2.1\n\n### What happened?\n\nIt deletes my home folder\n\n### Conduct\n\n- [x] I agree",
		"Version: 2.1\nWhat happened? It deletes my home folder"},
	{"template", "## Why\n<!-- Say why -->\n## What\n### Cart\nFixed\n## Tests\n", "What\nCart: Fixed"},
	{"details", "<details><summary>Log</summary>\n\n```\n" + strings.Repeat("line\n", 4000) + "```\n</details>\n\nIt deletes it",
		"▸ Log\nIt deletes it"},
	{"nested details", "<details>\n<details><summary>In</summary>a</details>\nb</details>\n\nc", "c"},
	{"open details", "a\n<details open>b</details>", "a\nb"},
	{"only details", "<details><summary>Log</summary>\n\npanic\n</details>", "▸ Log\npanic"},
	{"long quotation", strings.Repeat("> You said this\n", 200) + "\nNo.", "You said this…\nNo."},
	{"answer right below a quotation", "> a\n> b\nNo.", "a…\nNo."},
	{"quoted error", "It says:\n> no such file\n> in /tmp", "It says:\nno such file\nin /tmp"},
	{"long log", "```\n" + strings.Repeat("x\n", 900) + "```\nWhy?", "x\nx\nx\nx\nx\nx…\nWhy?"},
	{"list of tasks", "To do:\n- [ ] a\n- [ ] b", "To do:\n☐ a\n☐ b"},
	{"only boxes", "- [x] a", "☑ a"},
	{"only an image", `<img src="https://example.com/a.png">`, "[image]"},
	{"signs", `\*a\* &amp;lt; Vec<T> ` + "`<!--`", "*a* &lt; Vec<T> <!--"},
	{"Gmail", gmailReply, "Still broken."},
	{"German", "Still broken.\n\nAm Mo., 4. Jan. 2027 um 15:12 Uhr schrieb Ann <\nnotifications@github.com>:\n\n> @bob",
		"Still broken."},
	{"iPhone", "Still broken.\n\nSent from my iPhone\n\n> On 4 Jan 2027, Ann ***@***.***> wrote:\n> @bob", "Still broken."},
	{"Outlook", "Still broken.\n________________\nVon: Ann ***@***.***>\nGesendet: Montag" + unquotedMessage, "Still broken."},
	{"divider", "Still broken.\n\n---原始邮件---" + unquotedMessage, "Still broken."},
	{"no quote marks", "Broken in 2.1\nOn 4 Jan 2027, Ann ***@***.***> wrote:" + unquotedMessage, "Broken in 2.1"},
	{"answers between quotes", "On 4 Jan, Ann ***@***.***> wrote:\n> Which?\n2.1\n\n> Where?\n\nLinux", "2.1\nLinux"},
	{"an e-mail in code", "Odd:\n```\nReply to this email directly\n```\nWhy?", "Odd:\nReply to this email directly\nWhy?"},
	{"words about e-mails", "Since 2.1, notifications@github.com says:\nNo", "Since 2.1, notifications@github.com says:\nNo"},
	{"not an e-mail", "Ann wrote:\nAuthor: Ann <a@example.com>\nDate: now", "Ann wrote:\nAuthor: Ann a@example.com\nDate: now"},
}

func TestTheExcerptIsWhatThePersonWrote(t *testing.T) {
	for _, tc := range excerptCases {
		if got := stored(tc.src); got != tc.want {
			t.Errorf("%s:\n got %q\nwant %q", tc.name, got, tc.want)
		}
	}
}

func TestAnUnsubscribeLinkIsNeverStored(t *testing.T) {
	const link = "https://github.com/notifications/unsubscribe-auth/SECRET"
	for _, src := range []string{
		gmailReply, link, "[stop](" + link + ")", `<a href="` + link + `">stop</a>`, "```\n" + link + "\n```",
		"https://links.example.com/?url=https%3A%2F%2Fgithub.com%2Fnotifications%2Funsubscribe-auth%2FSECRET",
	} {
		if got := ParseComment(src).Excerpt(); strings.Contains(got, "SECRET") {
			t.Errorf("%q is stored as %q", src, got)
		}
	}
}

func TestAnExcerptKeepsStylesAndLinks(t *testing.T) {
	doc := Parse("**a** *b* ~~c~~ `d` [e](https://example.com/?a&b=\"c)\n\n```\nf\n\n  g\n```\n> h")
	if got, want := fmt.Sprint(Parse(doc.Excerpt())[1:]), fmt.Sprint(doc[1:]); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if got, want := fmt.Sprint(Parse(doc.Excerpt())[0].Spans), fmt.Sprint(doc[0].Spans); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestAnyExcerptReadsBackAsItsOwnWords(t *testing.T) {
	pieces := []string{
		"a", "b c", " ", "\n", "\n\n", "> ", "- ", "- [x] ", "1. ", "# ", "*", "**", "`", "```",
		"[", "](https://a.b)", "![", "|", "-|-",
		"\\", "&lt;", "<T>", "<b>", "</b>", "<pre>", "</pre>", "<details>", "</details>", "<summary>", "<td>", "<br>", "<h1>",
		"<li>", "<!--", "-->", "<blockquote>", "[!NOTE]", "_No response_", "@ann",
	}
	words := func(doc Document) (all []string) {
		for _, line := range doc {
			all = append(all, strings.Fields(line.Text())...)
		}
		return all
	}
	rapid.Check(t, func(t *rapid.T) {
		doc := Parse(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), ""))
		if got, want := words(Parse(doc.Excerpt())), words(doc.OwnWords()); !slices.Equal(got, want) {
			t.Fatalf("%q reads back as %q, want %q", doc.Excerpt(), got, want)
		}
	})
}

func TestMentionsComeFromTheParsedText(t *testing.T) {
	for src, want := range map[string]string{
		"@One, (@two-2) and @one...":                 "one two-2",
		"cc @acme/Core-team. **@ann**: _@bob_ @cy_x": "acme/core-team ann bob cy_x",
		"> @quoted\n@answered":                       "answered",
		"> [!NOTE]\n> @ann must look":                "ann",
		"<details>\n\n@ann\n</details>":              "ann",
		"`@code`\n```\n@block\n```\n@in":             "in",
		strings.Repeat("log line\n", 6000) + "@late": "late",

		"me@example.test, a/@b, @@c, @example.com":                      "",
		"<!-- @template --> a @<!-- -->b":                               "",
		"```\n@never closed":                                            "",
		"a\n\n    @indented":                                            "",
		"<code>@a</code> <pre>@b</pre> <blockquote>@c</blockquote>":     "",
		"- > @quoted in a list":                                         "",
		"https://example.com/?u=@ann [@bob](https://example.com)":       "",
		"Cannot find module '@acme/cart'":                               "",
		"npm install @acme/cart, or @acme/cart@2, or @acme/cart/button": "",
		gmailReply: "",
	} {
		if got := strings.Join(ParseComment(src).Mentions(), " "); got != want {
			t.Errorf("%.80q mentions %q, want %q", src, got, want)
		}
	}
}

// costlyTexts returns what costs a Markdown parser most, each of about size bytes.
func costlyTexts(size int) map[string]string {
	texts := map[string]string{
		"wide table": strings.Repeat("a|", size/8) + "\n" + strings.Repeat("-|", size/8) + strings.Repeat("\na", size/4),
		"pipes":      "a|b\n-|-\n" + strings.Repeat("`\\|`|b\n", size/7),
		"references": "[a]: https://example.com/" + strings.Repeat("x", size/2) + "\n\n" + strings.Repeat("[a]\n\n", size/10),
		"e-mail":     "wrote:" + strings.Repeat("On 1 a@b wrote:\n\n>\n", size/19),
	}
	for _, unit := range []string{
		">", "+ ", "> - ", "[", "![", "[a](", "[a](<", "*a ", "*a _b", "a_", "a*", "**a** ", "` ``", "@a", "@a/",
		"<a ", "<a b='", "x<!--", "x<?", "<b>", "<b>\n\n", "<details>", "a\n", "\n", "- a\n\n", "[a]: b\n",
		":", ":a", "www.a", "(http://a.b", "# a\n", "&", "~a",
	} {
		texts[unit] = strings.Repeat(unit, size/len(unit))
	}
	return texts
}

func read(src string) {
	doc := ParseComment(src)
	doc.Mentions()
	doc.Excerpt()
}

func TestMemoryIsLinearInTheText(t *testing.T) {
	allocated := func(src string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		read(src)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	short := costlyTexts(2000)
	for name, src := range costlyTexts(8000) {
		if a, b := allocated(short[name]), allocated(src); b > 8*a {
			t.Errorf("%q: four times the text takes %d bytes, up from %d", name, b, a)
		}
	}
}

// BenchmarkCostlyTexts shows the same MB/s for both sizes if time is linear.
func BenchmarkCostlyTexts(b *testing.B) {
	for _, size := range []int{maxSource / 4, maxSource} {
		for name, src := range costlyTexts(size) {
			b.Run(fmt.Sprintf("%q/%d", name, size), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					read(src)
				}
			})
		}
	}
}

func BenchmarkUsualTexts(b *testing.B) {
	for name, src := range map[string]string{"sentence": "It crashes when the cart is empty.", "form": excerptCases[0].src} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read(src)
			}
		})
	}
}

func FuzzExcerpt(f *testing.F) {
	for _, tc := range excerptCases {
		f.Add(tc.src[:min(len(tc.src), 500)])
	}
	f.Fuzz(func(t *testing.T, src string) {
		doc := ParseComment(src)
		doc.Mentions()
		excerpt := doc.Excerpt()
		if len(excerpt) > 12_000 {
			t.Errorf("the excerpt has %d bytes", len(excerpt))
		}
		for _, line := range append(doc, Parse(excerpt)...) {
			if line.Text() == "" {
				t.Errorf("a line is empty in %q", excerpt)
			}
		}
	})
}
