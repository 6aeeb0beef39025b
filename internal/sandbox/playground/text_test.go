package playground

import (
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func outline(parts []part) (s string) {
	for _, p := range parts {
		s += p.Text
		if p.Type != "" {
			s += p.Type + "(" + outline(p.Parts) + ")"
		}
	}
	return s
}

func TestEntitiesNestAndCountInUTF16(t *testing.T) {
	for sent, want := range map[string]string{
		"plain &lt;b&gt;":                               "plain <b>",
		"📝 <b>é😀</b> <i>x</i><u>y</u>":                  "📝 bold(é😀) italic(x)underline(y)",
		"<blockquote>a <b>b <i>c</i></b></blockquote>d": "blockquote(a bold(b italic(c)))d",
		"try /inbox": "try bot_command(/inbox)",
	} {
		f, err := fakegram.ParseHTML(sent)
		if got := outline(parts(f)); err != nil || got != want {
			t.Errorf("%q gives %q (%v), want %q", sent, got, err, want)
		}
	}
}
