// Package joblog finds the lines of a failed GitHub Actions job's log that say why it failed.
// It promises no stable API.
//
// It knows the marks that the runner puts around steps, and no build tool. Within the
// failed step it goes by the shape of a line, since most tools report a failure in one of
// a few ways:
//
//	--- FAIL: TestTotal (0.00s)              a verdict on a test
//	cart.c:12:5: error: 'n' undeclared       a diagnostic, with its place
//	KeyError: 'price'                        an exception, or another labelled error
//	expected 3, got 4                        a comparison
//	cp: cannot stat 'dist'                   a complaint in plain words
//
// line.go reads lines, shape.go tells their shapes, step.go keeps a bounded number of them
// as clues, and choose.go picks among those.
package joblog

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"time"
)

// The limits of an excerpt.
const (
	MaxLines = 8
	MaxWidth = 200 // characters
)

// Excerpt returns the lines that best name the cause of a job's failure, in the log's order.
// They are printable, and what looks like a credential is masked. It returns none for a log
// that is binary, or in which no step fails.
//
// began is when the failed step began, or zero if that is not known. Errors before it are
// passed over: they are those of steps with continue-on-error.
//
// Excerpt takes time linear in its input and a bounded amount of memory. It stops reading at
// the end of the failed step. The caller must bound a log that may never end.
func Excerpt(log io.Reader, began time.Time) ([]string, error) {
	lines := lineReader{in: bufio.NewReaderSize(log, 64<<10)}
	since := began.UTC().Format(timeLayout)
	current := &step{}
	inScript := false // the runner is printing the step's script and settings
	for {
		at, text, err := lines.next()
		if errors.Is(err, io.EOF) {
			return current.excerpt(), nil
		}
		if err != nil {
			return nil, err
		}
		message, isError := strings.CutPrefix(text, "##[error]")
		switch {
		case startsStep(text) && current.failed:
			return current.excerpt(), nil
		case startsStep(text):
			current = &step{}
			inScript = strings.HasPrefix(text, "##[group]")
		case isError:
			current.add(message, annotationShape(message))
			current.failed = at == "" || at >= since
		case strings.HasPrefix(text, "##["):
			inScript = inScript && text != "##[endgroup]"
		case !inScript:
			current.add(text, shapeOf(text))
		}
	}
}

// startsStep reports whether the runner prints a line at the start of a step.
func startsStep(text string) bool {
	return strings.HasPrefix(text, "##[group]Run ") || text == "Post job cleanup." || text == "Cleaning up orphan processes"
}
