package joblog

import (
	"slices"
	"strings"
)

// A line is a line of a step's output that is not blank.
type line struct {
	number int // counts such lines, from 1
	text   string
	shape  shape
}

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }

// startsLike reports whether two lines have the same shape and the same first word.
func (l line) startsLike(other line) bool {
	word, _, _ := strings.Cut(l.text, " ")
	otherWord, _, _ := strings.Cut(other.text, " ")
	return l.shape == other.shape && word != "" && word == otherWord
}

// A clue is a line that speaks of a failure, with the lines around it.
type clue struct {
	line
	before line
	after  []line
	// sinceVerdict is how many lines after a verdict it came, or zero if none came before it.
	sinceVerdict int
}

const (
	linesAfter = 6 // kept of what follows a clue
	// Of each shape the first clues are kept, since one error leads to others, and the
	// last, since tools stop at an error or sum up at their end.
	firstClues = 16
	lastClues  = 48
)

// A step is what is kept of a step's output. Its size is bounded.
type step struct {
	failed      bool
	count       int // of its lines
	lastVerdict int // a line's number
	tail        []line
	clues       [shapes][]*clue
	open        []*clue // the clues that still collect the lines after them
}

func (s *step) add(text string, shape shape) {
	if shape == blank {
		return
	}
	s.count++
	l := line{number: s.count, text: text, shape: shape}
	previous := s.last()
	continues := isPointer(text) || (shape == plain && l.indent() >= max(previous.indent(), 1))
	if continues && previous.shape == noise {
		l.shape = noise // such as the code that a warning quotes
	}
	for _, c := range s.open {
		c.after = append(c.after, l)
	}
	if len(s.open) > 0 && len(s.open[0].after) == linesAfter {
		s.open = slices.Delete(s.open, 0, 1)
	}
	if l.shape > plain {
		s.addClue(l)
	}
	if shape == verdict {
		s.lastVerdict = l.number
	}
	if s.continuesList(l) {
		s.tail = s.tail[:len(s.tail)-1]
	}
	s.tail = appendBounded(s.tail, l, 0, MaxLines)
}

// continuesList reports whether a line starts as the two before it do. Of a list such as
// "Removing a", "Removing b", "Removing c", the tail keeps only the first line and the last.
func (s *step) continuesList(l line) bool {
	n := len(s.tail)
	return l.shape == plain && n >= 2 && l.startsLike(s.tail[n-1]) && l.startsLike(s.tail[n-2])
}

// last returns the newest line, or the zero line.
func (s *step) last() line {
	if len(s.tail) == 0 {
		return line{}
	}
	return s.tail[len(s.tail)-1]
}

func (s *step) addClue(l line) {
	c := &clue{line: l, before: s.last(), after: make([]line, 0, linesAfter)}
	if s.lastVerdict > 0 {
		c.sinceVerdict = l.number - s.lastVerdict
	}
	s.open = append(s.open, c)
	s.clues[l.shape] = appendBounded(s.clues[l.shape], c, firstClues, lastClues)
}

// appendBounded appends to a list of which so many first and last elements must be kept.
// It drops those between them in batches, which is quicker than one by one.
func appendBounded[T any](list []T, element T, first, last int) []T {
	if len(list) == first+2*last {
		list = slices.Delete(list, first, first+last)
	}
	return append(list, element)
}
