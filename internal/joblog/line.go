package joblog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/pager/pager/internal/redact"
	"github.com/pager/pager/internal/terminal"
	"github.com/pager/pager/internal/truncate"
)

const (
	// timeLayout is the start of the time that begins a line. Times in it sort as text.
	timeLayout = "2006-01-02T15:04:05"
	// keptBytes is how much of a line is looked at.
	keptBytes = 600
	escape    = 0x1b
)

// A lineReader reads the lines of a log as a terminal would show them.
type lineReader struct {
	in   *bufio.Reader
	at   string // the time of the last line that had one
	text []byte // reused for each line
}

// next returns a line's time and its text. The text of a binary line is empty.
func (r *lineReader) next() (at, text string, err error) {
	raw, err := r.in.ReadSlice('\n')
	if len(raw) == 0 {
		return "", "", err
	}
	r.text = appendVisible(r.text[:0], r.cutTime(raw))
	for errors.Is(err, bufio.ErrBufferFull) { // pass over the rest of a long line
		_, err = r.in.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) {
		err = nil // the next call returns it
	}
	return r.at, string(r.text), err
}

// cutTime notes the time that begins a line, and returns the rest. The later lines of a
// message have no time.
func (r *lineReader) cutTime(raw []byte) []byte {
	raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	first, rest, _ := bytes.Cut(raw, []byte(" "))
	isTime := len(first) > len(timeLayout) && first[10] == 'T' && first[len(first)-1] == 'Z'
	if !isTime {
		return raw
	}
	if at := first[:len(timeLayout)]; string(at) != r.at {
		r.at = string(at)
	}
	return rest
}

// appendVisible appends the start of a line, without colours and without what a carriage
// return has overwritten.
func appendVisible(text, raw []byte) []byte {
	if bytes.IndexByte(raw, 0) >= 0 {
		return text
	}
	raw = bytes.TrimRight(raw, " \t\r\n")
	raw = raw[bytes.LastIndexByte(raw, '\r')+1:]
	for len(raw) > 0 && len(text) <= keptBytes {
		plain, sequence, _ := bytes.Cut(raw, []byte{escape})
		text = append(text, plain...)
		raw = afterSequence(sequence)
	}
	if len(text) > keptBytes {
		// Cut between words, since half of a credential would not be recognised.
		text = text[:max(0, bytes.LastIndexByte(text[:keptBytes], ' '))]
	}
	return text
}

// afterSequence returns what follows an escape sequence, given what follows its escape character.
func afterSequence(raw []byte) []byte {
	const lastOfSequence = '@' // and every character above it
	for i := 1; i < len(raw); i++ {
		if raw[i] >= lastOfSequence {
			return raw[i+1:]
		}
	}
	return nil
}

var (
	// workspace matches the folder of the checkout, on a hosted runner or a self-hosted one.
	workspace = regexp.MustCompile(`(file://)?(/[\w./-]*/_?work|/__w)/[\w.-]+/[\w.-]+/|[A-Z]:\\a\\[\w.-]+\\[\w.-]+\\`)
	// rule matches a row of signs that only decorates a line.
	rule = regexp.MustCompile(`[-=_*~.─━⎯]{5,}`)
)

// tidy makes a line fit to be stored and shown.
func tidy(text string) string {
	text = terminal.Printable(strings.ToValidUTF8(text, "\uFFFD"))
	text = redact.Line(workspace.ReplaceAllString(text, ""))
	text = strings.Join(strings.Fields(rule.ReplaceAllString(text, " ")), " ")
	if cut := truncate.Runes(text, MaxWidth-1); cut != text {
		return cut + "…"
	}
	return text
}
