package telegram_test

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

func (r *rig) receive(text fakegram.Formatted) *telegram.Incoming {
	r.server.SayFormatted(person, forum, 0, text)
	return r.kept()[0].Message
}

func TestFormattingBecomesMarkdown(t *testing.T) {
	withRig(t, func(r *rig) {
		r.poll(r.keep)
		for typed, want := range map[string]string{
			"- **as** typed_ [a](b)\n\n    x":     "- **as** typed_ [a](b)\n\n    x",
			"😀 run <code>go test</code>.":         "😀 run `go test`.",
			"<b>a</b>, <i>b</i> (<s>c</s>)":       "**a**, _b_ (~~c~~)",
			"a<b> b </b>c":                        "a **b** c",
			"un<b>believ</b>able":                 "un<b>believ</b>able",
			"<b>a <i>b</i></b>":                   "**a _b_**",
			"<b>2*3 snake_case\n\nnext</b>":       "**2\\*3 snake_case**\n\n**next**",
			"<code>`a`</code>":                    "`` `a` ``",
			"a ` and <code>b</code>":              "a ` and ``b``",
			"<code>a\n  b</code>":                 "```\na\n  b\n```",
			"<pre>```\na\n```</pre>":              "````\n```\na\n```\n````",
			"<blockquote>a\nb</blockquote>\nc":    "> a\n> b\n\nc",
			"<u>a</u> <tg-spoiler>b</tg-spoiler>": "a b",
			"<b>https://example.com/_a</b>":       `[**https://example.com/\_a**](https://example.com/_a)`,

			`see <pre><code class="language-go">x := 1</code></pre> there`: "see\n\n```go\nx := 1\n```\n\nthere",
			`appearance!<a href="https://example.com/a_(b)">[1]</a>`:       `appearance\![\[1\]](https://example.com/a_\(b\))`,
			`ask <a href="tg://user?id=7">Ann</a>`:                         "ask Ann",
			`<a href="tg://resolve?domain=a">here</a>`:                     "here",
		} {
			if got := r.receive(fakegram.MustParseHTML(typed)).Markdown; got != want {
				r.Errorf("%q:\n got %q\nwant %q", typed, got, want)
			}
		}
	})
}

func TestACommandsArgumentKeepsItsFormatting(t *testing.T) {
	withRig(t, func(r *rig) {
		r.poll(r.keep)
		for typed, want := range map[string]string{
			"/comment@pager_bot  😀 <code>a</code>": "😀 `a`",
			"/comment\n<pre>  a\nb</pre>":          "```\n  a\nb\n```",
			"<b>/comment\u00a0a</b>":               "**a**",
			"/comment":                             "",
			"no <b>command</b>":                    "",
		} {
			if got := r.receive(fakegram.MustParseHTML(typed)).CommandMarkdown(); got != want {
				r.Errorf("%q: got %q, want %q", typed, got, want)
			}
		}
	})
}

func TestEntitiesOutsideTheTextAreIgnored(t *testing.T) {
	withRig(t, func(r *rig) {
		r.poll(r.keep)
		got := r.receive(fakegram.Formatted{Text: "a b", Entities: []fakegram.Entity{
			{Type: "code", Offset: -1, Length: 2}, {Type: "code", Offset: 3, Length: 1}, {Type: "code"},
			{Type: "bold", Offset: 2, Length: 9},
		}})
		if got.Markdown != "a **b**" {
			r.Errorf("got %q", got.Markdown)
		}
	})
}

// An appearance is how one character appears to a reader.
type appearance struct {
	Char, Link                             string
	Bold, Italic, Strike, Code, Pre, Quote bool
}

func TestMarkdownRendersAsTheMessageLooked(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	withRig(t, func(r *rig) {
		r.poll(r.keep)
		for seed := range uint64(3000) {
			message, want := randomMessage(rand.New(rand.NewPCG(seed, 0)))
			source := r.receive(message).Markdown
			var page bytes.Buffer
			r.must(markdown.Convert([]byte(source), &page))
			if got := appearances(page.String()); fmt.Sprint(got) != fmt.Sprint(want) {
				r.Fatalf("seed %d: %+v\nbecame %q\nrendered as %q\n got %v\nwant %v", seed, message, source, &page, got, want)
			}
		}
	})
}

// randomMessage returns a message whose entities nest and overlap, and how its
// characters look, spaces aside. Markdown's own signs come only under inline
// formatting and in code, since elsewhere they keep their meaning.
func randomMessage(random *rand.Rand) (fakegram.Formatted, []appearance) {
	kinds := []string{"bold", "italic", "strikethrough", "code", "text_link", "bold", "italic", "pre", "blockquote"}
	links := []string{"https://example.com/a_(b)", "https://example.com/)?a=1&copy;", "https://example.com/*a*"}
	chars := make([]appearance, 1+random.IntN(24))
	var message fakegram.Formatted
	var spans [][2]int
	for _, k := range random.Perm(len(kinds))[:random.IntN(6)] {
		from := random.IntN(len(chars))
		to := from + 1 + random.IntN(len(chars)-from)
		e := fakegram.Entity{Type: kinds[k]}
		if e.Type == "text_link" {
			e.URL = links[random.IntN(len(links))]
		}
		for i := from; i < to; i++ {
			chars[i].set(e.Type, e.URL, true)
		}
		message.Entities = append(message.Entities, e)
		spans = append(spans, [2]int{from, to})
	}

	var want []appearance
	offsets := []int{0}
	for _, c := range chars {
		choice := []rune("abя😀  \n,(\"!")
		if c != (appearance{Quote: c.Quote}) {
			choice = append(choice, []rune("``*_~[]()<>&\\#-\u00a0")...)
		}
		r := choice[random.IntN(len(choice))]
		codeBlock := r == '\n' && c.Code
		indent := r == ' ' && strings.HasSuffix(message.Text, "  ")
		if codeBlock || indent {
			r = 'c'
		}
		message.Text += string(r)
		offsets = append(offsets, offsets[len(offsets)-1]+utf16.RuneLen(r))
		if c.Pre {
			c = appearance{Pre: true, Code: true, Quote: c.Quote}
		}
		c.Char = string(r)
		if !unicode.IsSpace(r) {
			want = append(want, c)
		}
	}
	for i, span := range spans {
		message.Entities[i].Offset = offsets[span[0]]
		message.Entities[i].Length = offsets[span[1]] - offsets[span[0]]
	}
	return message, want
}

// set turns a kind of formatting on or off, by its entity's name or its tag's.
func (a *appearance) set(kind, link string, on bool) {
	switch kind {
	case "bold", "strong", "b":
		a.Bold = on
	case "italic", "em", "i":
		a.Italic = on
	case "strikethrough", "del":
		a.Strike = on
	case "code":
		a.Code = on
	case "pre":
		a.Pre = on
	case "blockquote":
		a.Quote = on
	case "text_link", "a":
		a.Link = link
	}
}

var tagOrText = regexp.MustCompile(`<(/?)(\w+)(?: href="([^"]*)")?[^>]*>|[^<]+`)

// appearances reads the characters of an HTML page, spaces aside.
func appearances(page string) []appearance {
	var all []appearance
	var now appearance
	for _, part := range tagOrText.FindAllStringSubmatch(page, -1) {
		if tag := part[2]; tag != "" {
			now.set(tag, html.UnescapeString(part[3]), part[1] == "")
			continue
		}
		for _, r := range html.UnescapeString(part[0]) {
			if !unicode.IsSpace(r) {
				now.Char = string(r)
				all = append(all, now)
			}
		}
	}
	return all
}
