package telegram_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

func ExampleFormat() {
	title := "Crash in <main>"
	fmt.Println(telegram.Format("%s in %s", telegram.Bold(telegram.Escape(title)), telegram.Code("owner/repo")))
	// Output: <b>Crash in &lt;main&gt;</b> in <code>owner/repo</code>
}

// trickyText generates text that is dense in what Markdown, HTML and Telegram give a meaning to.
func trickyText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom([]string{
		"@", "/", "name", "x", "_", "é", " ", " ", "\n", "\n\n", "\t", "\r", ".", "-", "(", ")", "\"", "\\",
		"\xff", "\u202e", "\u030a", "👩\u200d💻",
		"<", ">", "&", "&#64;", "&lt;", "<b>", "</b>", "<br>", "<!--", "-->", "<details>", "https://example.com/", "a@example.com",
		"*", "**", "~~", "`", "```\n", "> ", "- ", "1. ", "# ", "- [x] ",
		"[", "![", "](https://example.com/a)", "](tg://user?id=1)", "|", "\n|-|\n",
	}), rapid.StringN(1, 1, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 60), func(pieces []string) string { return strings.Join(pieces, "") })
}

// parseAsMereText returns h as Telegram shows it, having checked that all of its
// formatting is kept and that it has no mention, command or control character.
func parseAsMereText(t rapid.TB, h telegram.HTML) fakegram.Formatted {
	t.Helper()
	shown, err := fakegram.ParseHTML(string(h))
	if err != nil || shown.Dropped != 0 {
		t.Fatalf("%q: %d dropped, error %v", h, shown.Dropped, err)
	}
	if live := shown.Find("mention", "text_mention", "bot_command"); len(live) > 0 {
		t.Fatalf("%q has %+v", h, live)
	}
	if strings.ContainsFunc(string(h), func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		t.Fatalf("%q has a control character", h)
	}
	return shown
}

func TestOutsideTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := trickyText().Draw(t, "text")
		h := telegram.Escape(text)
		if shown := parseAsMereText(t, h); shown.Text != strings.Trim(h.Visible(), " \n") {
			t.Fatalf("shown as %q, but Visible gives %q", shown.Text, h.Visible())
		}
		parseAsMereText(t, telegram.Quote(telegram.Code(text)))
		parseAsMereText(t, telegram.Link("https://example.com/"+text, telegram.Italic(h)))
	})
}

func TestEscapeChangesOnlyWhatItMust(t *testing.T) {
	for _, same := range []string{
		"owner/repo", "/usr/bin", "and/or 1/2", "a@example.com", "pkg@1.2.3", "@a", "@ / //x", "it's \"so\"", "👩\u200d💻 שלום",
		"https://example.com/@name/-/x?next=/home", "(see https://example.com/@name)",
	} {
		if got := telegram.Escape(same); string(got) != same {
			t.Errorf("Escape(%q) = %q", same, got)
		}
	}
	for text, want := range map[string]telegram.HTML{
		"<b>&amp;":           "&lt;b&gt;&amp;amp;",
		"cc @name, /mute":    "cc @\u2060name, /\u2060mute",
		"/help@pager_bot":    "/\u2060help@pager_bot",
		"@\x00\u202ename":    "@\u2060name",
		"http://host/ @name": "http://host/ @\u2060name",
		"http://host/@name":  "http://host/@\u2060name",
		"a\tb\r\nc\xff":      "a b\nc\ufffd",
	} {
		if got := telegram.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinkTakesOnlyWebAddresses(t *testing.T) {
	tooLong := "https://example.com/" + strings.Repeat("x", 1024)
	for _, target := range []string{"", "#top", "/relative", "javascript:x()", "tg://user?id=1", "http://nodot/", tooLong} {
		if got := telegram.Link(target, "label"); got != "label" {
			t.Errorf("Link(%.30q) = %q", target, got)
		}
	}
	const target = `https://example.com/?a=1&lt="><b>'`
	if links := parseAsMereText(t, telegram.Link(target, "label")).Entities; len(links) != 1 || links[0].URL != target {
		t.Errorf("entities = %+v", links)
	}
}

func TestMentionCallsOneUser(t *testing.T) {
	shown, err := fakegram.ParseHTML(string(telegram.Mention(private, "</a>@name")))
	if err != nil || len(shown.Entities) != 1 || shown.Entities[0].User != private {
		t.Errorf("shown as %+v, %v", shown, err)
	}
}

func TestJoinSkipsWhatIsEmpty(t *testing.T) {
	if got := telegram.Join(" · ", "", "a", telegram.Bold(""), "b", ""); got != "a · b" {
		t.Errorf("got %q", got)
	}
}

func TestCutKeepsGraphemesWhole(t *testing.T) {
	for _, tc := range []struct {
		text  string
		limit int
		want  string
	}{
		{"héllo", 5, "héllo"},
		{"héllo there", 7, "héllo…"},
		{"ab🇳🇿cd", 4, "ab…"},
		{"ab👩\u200d💻cd", 6, "ab👩\u200d💻…"},
		{"e\u0301\u0301\u0301\u0301", 3, "e\u0301…"},
		{"ab", 1, "…"},
		{"ab", 0, ""},
	} {
		if got := telegram.Cut(tc.text, tc.limit); got != tc.want {
			t.Errorf("Cut(%q, %d) = %q, want %q", tc.text, tc.limit, got, tc.want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text, limit := trickyText().Draw(t, "text"), rapid.IntRange(0, 50).Draw(t, "limit")
		if got := telegram.Cut(text, limit); utf8.RuneCountInString(got) > limit {
			t.Fatalf("got %q", got)
		}
	})
}
