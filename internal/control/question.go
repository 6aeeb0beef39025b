package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// answersBranch is where the control repository gets the answers to questions.
const answersBranch = "pager-answers"

// questionID is safe as the name of a file.
var questionID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

var errNoQuestion = refuse(http.StatusNotFound, "id names no question that pager has")

func (c *Control) question(tx *store.Tx, id string) (item.Question, error) {
	if !questionID.MatchString(id) {
		return item.Question{}, badField("id", "must be 1 to 64 letters, digits, dots, dashes and underscores, the first a letter or digit")
	}
	rec, err := c.Records.Get(tx, item.Question{Name: id}.Signal().ID())
	if rec.Damaged {
		return item.Question{}, records.ErrDamaged
	}
	if rec.Question == nil {
		return item.Question{}, cmp.Or(err, errNoQuestion)
	}
	return *rec.Question, nil
}

func (t taking) ask() error {
	q := item.Question{Name: t.ID, Text: t.Question, Options: t.Options}
	if err := checkText("question", q.Text, 1000, true); err != nil {
		return err
	}
	for _, option := range t.Options {
		if checkText("options", option, 64, true) != nil {
			return badField("options", "must each have 1 to 64 characters")
		}
	}
	if n := len(q.Options); n < 2 || n > 4 || len(slices.Compact(slices.Sorted(slices.Values(q.Options)))) != n {
		return badField("options", "must be two to four different texts")
	}
	switch old, err := t.question(t.tx, t.ID); {
	case errors.Is(err, errNoQuestion):
		return t.Intake.Apply(t.tx, item.SourceQuestion, q.Signal())
	case err == nil && (old.Text != q.Text || !slices.Equal(old.Options, q.Options)):
		return refuse(http.StatusConflict, "id was used for another question")
	default:
		return err
	}
}

func (t taking) withdraw() error {
	q, err := t.question(t.tx, t.ID)
	if err := cmp.Or(err, checkText("reason", t.Reason, 500, false)); err != nil {
		return err
	}
	if q.Answer != nil {
		return refuse(http.StatusConflict, "id names a question that has been answered")
	}
	q.Withdrawn, q.Reason = true, t.Reason
	return t.Intake.Apply(t.tx, item.SourceWithdrawal, q.Signal())
}

func (c *Control) answer(id string) (Answer, error) {
	q, err := records.Read(c.Records, func(tx *store.Tx) (item.Question, error) { return c.question(tx, id) })
	return answerTo(q), err
}

// Answered has a question's answer saved in the control repository, if there is one.
func (c *Control) Answered(tx *store.Tx, q item.Question) error {
	if c.Repo == "" || c.Policy().ReadOnly {
		return nil
	}
	_, err := c.answers.StartIn(tx, answerTo(q))
	return err
}

func (c *Control) saveAnswer(ctx context.Context, a Answer) (struct{}, error) {
	repo, err := c.privateRepo(ctx, time.Time{}, unwatched)
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, flow.Do(ctx, "save", func(ctx context.Context) error {
		file, err := json.MarshalIndent(a, "", "  ")
		if err == nil {
			err = c.GitHub.SaveFile(ctx, repo, answersBranch, "answers/"+a.ID+".json", append(file, '\n'))
		}
		if github.HasStatus(err, http.StatusConflict) {
			return err // the branch moved meanwhile
		}
		return retry.Classify(err)
	})
}
