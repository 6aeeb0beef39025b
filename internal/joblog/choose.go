package joblog

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// weights say how well a line of each shape names a cause.
var weights = [shapes]float64{summary: 1, complaint: 4, comparison: 5, located: 6, labelled: 8, verdict: 9, diagnostic: 10}

const (
	// Each clue that is chosen lowers the score of the others of its shape, so that an
	// excerpt has a failing test and its message rather than eight failing tests.
	repeatPenalty = 2
	// A clue scores less if the step has this many like it.
	routineRepeats = 6
	routinePenalty = 5
	// A clue is left out if it scores this much less than the best.
	maxShortfall = 4.5
	// If no clue scores this much, the end of the step is quoted too.
	convincing = 7
	// nearVerdict is within how many lines a verdict is taken to be explained.
	nearVerdict = 12
)

// A choice is the lines that have been chosen so far.
type choice struct {
	lines   map[int]string  // by number
	seen    map[string]bool // by [likeness]
	repeats map[string]int  // how many clues have each likeness
}

// excerpt returns the best clues, each with the lines that explain it.
func (s *step) excerpt() []string {
	if !s.failed {
		return nil
	}
	chosen := choice{lines: map[int]string{}, seen: map[string]bool{}, repeats: map[string]int{}}
	if best := s.chooseClues(chosen); best < convincing {
		s.chooseTail(chosen)
	}
	var lines []string
	for _, number := range slices.Sorted(maps.Keys(chosen.lines)) {
		lines = append(lines, chosen.lines[number])
	}
	return lines
}

// chooseClues adds clues, the best first, and returns the best score.
func (s *step) chooseClues(chosen choice) (best float64) {
	clues := slices.Concat(s.clues[:]...)
	for _, c := range clues {
		chosen.repeats[likeness(c.text)]++
	}
	scores := map[*clue]float64{}
	for _, c := range clues {
		scores[c] = s.score(c)
		if chosen.isRoutine(c.line) {
			scores[c] -= routinePenalty
		}
	}
	var taken [shapes]float64
	score := func(c *clue) float64 { return scores[c] - repeatPenalty*taken[c.shape] }
	for len(clues) > 0 && len(chosen.lines) < MaxLines {
		next := slices.MaxFunc(clues, func(a, b *clue) int { return cmp.Compare(score(a), score(b)) })
		clues = slices.DeleteFunc(clues, func(c *clue) bool { return c == next })
		best = max(best, score(next))
		leaveRoomForTail := best < convincing && len(chosen.lines) >= MaxLines/2
		if score(next) < best-maxShortfall || leaveRoomForTail {
			break
		}
		if !chosen.add(next.line) {
			continue
		}
		taken[next.shape]++
		for _, l := range next.explanation() {
			if !chosen.isRoutine(l) {
				chosen.add(l)
			}
		}
	}
	return best
}

// chooseTail fills the excerpt from the end of the step.
func (s *step) chooseTail(chosen choice) {
	for _, l := range slices.Backward(s.tail[max(0, len(s.tail)-MaxLines):]) {
		if l.shape != noise || len(chosen.lines) == 0 {
			chosen.add(l)
		}
	}
}

// isRoutine reports whether the step has printed a line again and again, and gone on. Tests
// that pass often log errors in this way.
func (c choice) isRoutine(l line) bool {
	return l.shape < verdict && c.repeats[likeness(l.text)] >= routineRepeats
}

// score is a clue's weight, less for being far from the step's end, and more for following a verdict.
func (s *step) score(c *clue) float64 {
	score := weights[c.shape]
	if c.isContinuation(c.before) {
		score -= repeatPenalty
	}
	// Within the last 30 lines or so all are equal, so that the first of several errors wins.
	distance := math.Log10(float64(max(s.count-c.number, 30)) / 30)
	followsVerdict := c.shape != verdict && c.sinceVerdict > 0 && c.sinceVerdict <= nearVerdict
	switch {
	case c.shape == verdict, c.shape == diagnostic:
		return score - distance/2 // programs under test seldom print these
	case followsVerdict:
		return score + 1 - distance/2
	default:
		return score - distance*2
	}
}

// isContinuation reports whether a line goes on with the message before it, as in a tool
// that labels every line of a long one.
func (l line) isContinuation(before line) bool { return l.shape == labelled && l.startsLike(before) }

// explanation returns the lines around a clue without which it says too little.
func (c *clue) explanation() (lines []line) {
	const most = 3
	isInBlock := true // all lines so far are indented under the clue, or are announced by a colon
	previous := c.line
	for _, l := range c.after {
		isAnnounced := strings.HasSuffix(previous.text, ":")
		isInBlock = isInBlock && l.shape != noise && (isAnnounced || l.indent() > c.indent() || l.isContinuation(previous))
		compares := l.shape == comparison && c.shape != summary
		isFirstComplaint := l.shape == complaint && c.shape >= labelled && len(lines) == 0 && !c.isComplete()
		if (isInBlock || compares || isFirstComplaint) && len(lines) < most {
			lines = append(lines, l)
		}
		previous = l
	}
	// Some tools print a file's name above its errors, or a test's message above its verdict.
	isUnderHeading := c.before.shape == plain && c.before.indent() < c.indent() && !strings.Contains(c.before.text, " ")
	isUnderMessage := c.shape == verdict && c.before.indent() > c.indent() && c.before.shape > summary
	if isUnderHeading || isUnderMessage || isPointer(c.text) {
		lines = append(lines, c.before)
	}
	return lines
}

// isComplete reports whether a line has a message of its own, and is not only a heading.
func (l line) isComplete() bool { return strings.Contains(l.text, ": ") }

// add chooses a line, unless the excerpt is full or has one like it.
func (c choice) add(l line) (added bool) {
	key := likeness(l.text)
	if len(c.lines) == MaxLines || c.seen[key] {
		return false
	}
	c.seen[key] = true
	text := tidy(l.text)
	if text != "" {
		c.lines[l.number] = text
	}
	return text != ""
}

// likeness is the same for lines that differ only in numbers and signs.
func likeness(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && !isLetter(byte(r)) {
			return -1
		}
		return r
	}, text)
}
