package fakegram_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestParseHTMLRefusesInTelegramsWords(t *testing.T) {
	for text, want := range map[string]string{
		"é<br>":      `Unsupported start tag "br" at byte offset 2`,
		"<!-- x -->": `Unsupported start tag "!--" at byte offset 0`,
		"a <b":       "Unclosed start tag at byte offset 2",
		"<b>a</b":    "Unclosed end tag at byte offset 4",
		"a</b>":      "Unexpected end tag at byte offset 1",
		"<b>a</i>":   `Unmatched end tag at byte offset 4, expected "</b>", found "</i>"`,
		"<b>a":       `Can't find end tag corresponding to start tag "b"`,
	} {
		if _, err := fakegram.ParseHTML(text); err == nil || err.Error() != "can't parse entities: "+want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := fakegram.ParseHTML("\xff"); err == nil {
		t.Error("invalid UTF-8 passed")
	}
}

func TestParseHTMLShowsWhatTelegramShows(t *testing.T) {
	for text, want := range map[string]string{
		" 😀<B>a<i>b</i></B>\r\t":                              "😀ab; bold 2+2; italic 3+1",
		"&lt;&#65;&#x42;&quot;&apos;&nbsp; & >":               `<AB"&apos;&nbsp; & >`,
		`<pre><code class="language-go">@name</code></pre>`:   "@name; pre 0+5",
		"<blockquote expandable><code>a</code></blockquote>":  "a; expandable_blockquote 0+1; code 0+1",
		"<code><b>a</b></code>":                               "a; code 0+1; 1 dropped",
		"<blockquote><blockquote>a</blockquote></blockquote>": "a; blockquote 0+1; 1 dropped",
		`<a href="nodot">/go</a>`:                             "/go; bot_command 0+3; 1 dropped",
		`<a href='tg://user?id=7'>@name</a>`:                  "@name; text_mention 0+5",
		"<b>@</b>name #tag #1":                                "@name #tag #1; mention 0+5; bold 0+1; hashtag 6+4",
		"a@b.org a/b /a/b https://a.org/@name.":               "a@b.org a/b /a/b https://a.org/@name.; email 0+7; url 17+19",
	} {
		f, err := fakegram.ParseHTML(text)
		got := f.Text
		for _, e := range f.Entities {
			got += fmt.Sprintf("; %s %d+%d", e.Type, e.Offset, e.Length)
		}
		if f.Dropped > 0 {
			got += fmt.Sprintf("; %d dropped", f.Dropped)
		}
		if got != want || err != nil {
			t.Errorf("%q:\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func TestEntitiesPastAHundredAreDroppedBoldFirst(t *testing.T) {
	f, err := fakegram.ParseHTML(strings.Repeat("<b>a</b> <code>b</code> ", 60))
	if bold, code := len(f.Find("bold")), len(f.Find("code")); bold != 40 || code != 60 || f.Dropped != 20 || err != nil {
		t.Errorf("%d bold, %d code, %d dropped, %v", bold, code, f.Dropped, err)
	}
}
